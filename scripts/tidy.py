"""Runs clang-tidy on many sources at little cost; scripts/lint calls it from the project's root.

Nearly all of clang-tidy's time goes on library headers, so sources with the same compiler flags are included
into one file and linted together. The build ensures that those of one folder can be. Folders whose private
names clash go into different batches, and a batch that still fails to compile is linted folder by folder.
A header is linted with the sources that include it.
"""
import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

BATCH_SIZE = 64
INCLUDE = re.compile(r'^#include "(.+)"', re.M)
NAMESPACE = re.compile(r"^namespace ([\w:]+) \{", re.M)
TYPE_NAME = re.compile(r"^(?:struct|class|enum class|using) (\w+)\b(?!::)", re.M)
BORROWED_NAME = re.compile(r"^using [\w:]+::(\w+);", re.M)
FUNCTION_OR_CONSTANT_NAME = re.compile(r"^[\w\[][^(={\n]* (\w+)(?:\(| =|\{)", re.M)
COMPILE_ERROR = re.compile(r"^.*error: .*\[clang-diagnostic-error\]$", re.M)

Flags = tuple[str, ...]


@dataclass
class Batch:
    flags: Flags
    sources: list[Path]


def compile_flags() -> dict[Path, Flags]:
    """The flags of each source in the build, without the compiler and the file names."""
    flags = {}
    for entry in json.loads(Path("build/lint/compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags[Path(entry["file"]).resolve()] = tuple(words[1:words.index("-o")])
    return flags


@dataclass
class Names:
    """Qualified names: those that sources keep to themselves, and all that they can see."""
    private: set[str] = field(default_factory=set)
    visible: set[str] = field(default_factory=set)

    def clash_with(self, other: "Names") -> bool:
        return bool(self.private & other.visible or other.private & self.visible)


@cache
def declared_names(file: Path) -> frozenset[str]:
    text = file.read_text()
    namespace = "".join(NAMESPACE.findall(text)[:1])
    names = TYPE_NAME.findall(text) + BORROWED_NAME.findall(text) + FUNCTION_OR_CONSTANT_NAME.findall(text)
    return frozenset(f"{namespace}::{name}" for name in names)


@cache
def included_names(file: Path) -> frozenset[str]:
    names: set[str] = set()
    for header in map(Path, INCLUDE.findall(file.read_text())):
        if header.is_file():
            names |= declared_names(header) | included_names(header)
    return frozenset(names)


def by_folder(sources: list[Path]) -> list[list[Path]]:
    folders = defaultdict(list)
    for source in sources:
        folders[source.parent].append(source)
    return list(folders.values())


def names_in(sources: list[Path]) -> Names:
    names = Names()
    for source in sources:
        names.private |= declared_names(source) - included_names(source)
        names.visible |= declared_names(source) | included_names(source)
    return names


def plan_batches(flags: Flags, sources: list[Path]) -> list[Batch]:
    batches: list[Batch] = []
    for folder in by_folder(sources):
        names = names_in(folder)
        for batch in batches:
            has_room = len(batch.sources) + len(folder) <= BATCH_SIZE
            if has_room and not names_in(batch.sources).clash_with(names):
                batch.sources += folder
                break
        else:
            batches.append(Batch(flags, folder))
    return batches


def run_tidy(batch: Batch) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.writelines(f'#include "{source}"\n' for source in batch.sources)
        joined.flush()
        command = ["clang-tidy-19", "--quiet", "--config-file=.clang-tidy", joined.name, "--", *batch.flags]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def findings(batch: Batch) -> str:
    """What clang-tidy objects to; empty when the batch is clean."""
    done = run_tidy(batch)
    if done.returncode == 0:
        return ""
    folders = by_folder(batch.sources)
    if len(folders) > 1 and (clash := COMPILE_ERROR.search(done.stdout)):
        print(f"Splitting a batch, which is slow, because of {clash.group()}", file=sys.stderr)
        return "".join(findings(Batch(batch.flags, folder)) for folder in folders)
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
    batches = [batch for key, group in by_flags.items() for batch in plan_batches(key, group)]
    batches.sort(key=lambda batch: -len(batch.sources))
    with ThreadPoolExecutor(options.jobs) as pool:
        problems += filter(None, pool.map(findings, batches))
    print(*problems, sep="", end="")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
