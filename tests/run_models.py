#!/usr/bin/env python3
"""Checks models against the results that their comments state. tests/models/README.md has the form."""
import argparse
import os
import re
import shlex
import sys
from dataclasses import dataclass, field
from pathlib import Path

from support import ROOT, Mismatch, properties_of, report_of, require_equal, run_cases, same_region, trawl

UNREDUCED = ["--symmetry", "off", "--por", "off"]
INTERPRETED = [*UNREDUCED, "--engine", "interpreter", "--threads", "1"]
NATIVE = [*UNREDUCED, "--engine", "native", "--threads", "2"]
REDUCED = ["--por", "always", "--engine", "interpreter"]
DIRECTIVE = re.compile(r"// ?(check|domain|expect[\w-]*):(.*)")


@dataclass
class Run:
    path: Path
    arguments: list = field(default_factory=list)
    facts: list = field(default_factory=list)
    errors: list = field(default_factory=list)
    regions: list = field(default_factory=list)
    unknown_directives: list = field(default_factory=list)
    domain: str = "true"

    def __str__(self):
        return shlex.join([os.path.relpath(self.path), *self.arguments])

    def execute(self, command, *flags):
        return trawl(command, self.path, *self.arguments, "--format", "json", *flags)


def text_of(path):
    return path.read_text(encoding="utf-8-sig", errors="replace")


def read_runs(path):
    runs = []
    last_code_line = 0
    for number, line in enumerate(text_of(path).split("\n"), 1):
        directive = DIRECTIVE.match(line)
        if not directive:
            if line.strip() and not line.lstrip().startswith("//"):
                last_code_line = number
            continue
        kind, text = directive[1], directive[2].strip()
        if kind == "check" or not runs:
            runs.append(Run(path))
        add_directive(runs[-1], kind, text, last_code_line)
    return runs or [Run(path)]


def add_directive(run, kind, text, last_code_line):
    first, _, rest = text.partition(" ")
    if kind == "check":
        run.arguments = shlex.split(text)
    elif kind == "expect":
        run.facts += [fact.partition("=")[::2] for fact in text.split()]
    elif kind == "expect-error":
        run.errors.append((str(last_code_line) if first == "^" else first, rest))
    elif kind == "expect-region":
        run.regions.append((first, rest))
    elif kind == "domain":
        run.domain = text
    else:
        run.unknown_directives.append(kind)


def errors_in(stderr, path):
    """Each error's line, or "-", with its message and hint. Quoted source must not satisfy an expectation."""
    source_lines = [line.strip() for line in text_of(path).split("\n")]
    errors = []
    for line in stderr.splitlines():
        start = re.match(rf"(?:{re.escape(str(path))}:(\d+):\d+: |\S.*: )?error: (.*)", line)
        if start:
            errors.append([start[1], start[2]] if start[1] else ["-", line])
        elif errors and re.sub(r"^\s*\d*\s*\|", "", line).strip() not in source_lines:
            errors[-1][1] += "\n" + line
    return errors


def check_errors(run):
    done = run.execute("check", "--keep-going")
    require_equal("exit", done.returncode, 2)
    errors = errors_in(done.stderr, run.path)
    for line, text in run.errors:
        if not any(line == place and text in message for place, message in errors):
            raise Mismatch(f"no error at line {line} that says '{text}':\n{done.stderr}")
    if {place for place, _ in errors} != {line for line, _ in run.errors}:
        raise Mismatch(f"errors at other lines too:\n{done.stderr}")


def facts_in(report, status):
    facts = {}
    for name, entry in properties_of(report).items():
        facts[name] = entry["verdict"]
        if entry.get("trace"):
            facts[f"{name}.steps"] = str(len(entry["trace"]["steps"]))
    facts.update(exit=str(status), states=str(report["states"]), depth=str(report["depth"]),
                 cut="true" if report["cuts"] else "false")
    return facts


def depends_on_reductions(key):
    return key in ("states", "depth") or key.endswith(".steps")


def check_facts(run, mode, flags):
    done = run.execute("check", "--keep-going", *flags)
    report = report_of(done)
    facts = facts_in(report, done.returncode)
    is_unreduced = flags in (INTERPRETED, NATIVE)
    wrong = [f"{key} is {facts.get(key, 'absent')}, expected {value}" for key, value in run.facts
             if facts.get(key, "absent") != value and (is_unreduced or not depends_on_reductions(key))]
    if wrong:
        raise Mismatch(f"{mode}: {'; '.join(wrong)}")
    return report


def check_engines_agree(interpreted, native):
    for key in ("states", "depth"):
        require_equal(f"native: {key}", native[key], interpreted[key])
    for name, entry in properties_of(native).items():
        require_equal(f"native: {name}", entry, properties_of(interpreted)[name])


def check_regions(run):
    solved = properties_of(report_of(run.execute("solve")))
    names = re.findall(r"^symbolic (\w+)", text_of(run.path), re.M)
    for name, wanted in run.regions:
        got = solved.get(name, {}).get("holds_when_smt2")
        if not got or not same_region(names, run.domain, got, wanted):
            raise Mismatch(f"{name} holds when {got}, expected {wanted}")


def check_run(run):
    if run.unknown_directives:
        raise Mismatch(f"unknown directive '{run.unknown_directives[0]}'")
    if run.errors:
        if run.facts or run.regions:
            raise Mismatch("a run expects either errors or results")
        check_errors(run)
        return
    if "exit" not in dict(run.facts):
        raise Mismatch("the run does not say what exit status it expects")
    check_engines_agree(check_facts(run, "interpreted", INTERPRETED), check_facts(run, "native", NATIVE))
    check_facts(run, "by default", [])
    check_facts(run, "reduced", REDUCED)
    if run.regions:
        check_regions(run)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="models, or folders of them",
                        default=[ROOT / "tests/models", ROOT / "examples/classic"])
    runs = []
    for path in parser.parse_args().paths:
        if not path.exists():
            parser.error(f"{path} does not exist")
        for model in sorted(path.rglob("*.trawl")) if path.is_dir() else [path]:
            runs += read_runs(model.resolve())
    return run_cases(check_run, runs)


if __name__ == "__main__":
    sys.exit(main())
