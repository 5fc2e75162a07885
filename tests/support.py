"""What the Python tests share: running the program, and reporting on many cases."""
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TRAWL = Path(os.environ.get("TRAWL", ROOT / "build/trawl")).resolve()
# Only to end a hang; no test depends on speed.
TIMEOUT_SECONDS = 120


class Mismatch(AssertionError):
    pass


def require_equal(what, got, wanted):
    if got != wanted:
        raise Mismatch(f"{what} is {got}, expected {wanted}")


def trawl(*arguments, cwd=ROOT):
    return subprocess.run([TRAWL, *arguments], cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True,
                          encoding="utf-8", timeout=TIMEOUT_SECONDS)


def report_of(done):
    """The JSON that a finished run printed."""
    try:
        return json.loads(done.stdout)
    except ValueError:
        raise Mismatch(f"exit {done.returncode} and no JSON:\n{done.stdout}{done.stderr}") from None


def properties_of(report):
    return {entry["name"]: entry for entry in report["properties"]}


def same_region(names, domain, left, right):
    """Whether two SMT-LIB terms over the integers `names` agree wherever `domain` holds."""
    declarations = "".join(f"(declare-const {name} Int)" for name in names)
    query = f"{declarations}(assert {domain})(check-sat)(assert (distinct {left} {right}))(check-sat)"
    done = subprocess.run(["z3", "-in"], input=query, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    return done.stdout.split() == ["sat", "unsat"]


def run_cases(check, cases):
    """Calls `check` on each case, prints the failures and a summary, and returns the exit status."""
    def failure(case):
        try:
            check(case)
        except (Mismatch, subprocess.TimeoutExpired) as error:
            return f"{case}: {error}"
        return None

    with ThreadPoolExecutor(min(4, len(os.sched_getaffinity(0)))) as pool:
        failures = list(filter(None, pool.map(failure, cases)))
    print(*failures, f"{len(cases) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return 1 if failures or not cases else 0
