"""Runs clang-tidy on many sources at little cost; scripts/lint calls it from the project's root.

Nearly all of clang-tidy's time goes on library headers, so the build's units that have the same flags
are joined into batches, as far as their names allow. A header is linted with the sources that include it.

A batch includes its sources in the opposite order to the build. A source that uses a private name of another
can compile in only one of the two orders, so the build and the lint together refuse it.
"""
import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from units import pack, plan

BATCH_SIZE = 64

Flags = tuple[str, ...]


@dataclass
class Batch:
    flags: Flags
    sources: list[Path]


def compile_flags() -> dict[Path, Flags]:
    """The flags of each source in the build, without the compiler, the file names and the optimisation."""
    flags = {}
    for entry in json.loads(Path("build/lint/compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        source = Path(entry["file"]).resolve()
        flags[source] = tuple(word for word in words[1:words.index("-o")] if not word.startswith("-O"))
    return flags


def run_tidy(batch: Batch) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.writelines(f'#include "{source}"\n' for source in reversed(batch.sources))
        joined.flush()
        command = ["clang-tidy-19", "--quiet", "--config-file=.clang-tidy", joined.name, "--", *batch.flags]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def findings(batch: Batch) -> str:
    """What clang-tidy objects to; empty when the batch is clean."""
    done = run_tidy(batch)
    if done.returncode == 0:
        return ""
    return done.stdout or done.stderr or f"clang-tidy ended with status {done.returncode}\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()

    flags = compile_flags()
    sources = sorted(file.resolve() for file in options.files if file.suffix == ".cpp")
    problems = [f"{source}: error: not part of the build\n" for source in sources if source not in flags]
    by_flags = defaultdict(list)
    for source in sources:
        if source in flags:
            by_flags[flags[source]].append(source)
    batches = [Batch(key, unit.sources) for key, group in by_flags.items()
               for unit in pack(plan(group), BATCH_SIZE)]
    batches.sort(key=lambda batch: -len(batch.sources))
    with ThreadPoolExecutor(options.jobs) as pool:
        problems += filter(None, pool.map(findings, batches))
    print(*problems, sep="", end="")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
