"""Runs clang-tidy on many sources at little cost; scripts/lint calls it from the project's root.

Nearly all of clang-tidy's time goes on library headers, so sources with the same compiler flags are included
into one file and linted together. Sources whose private names clash go into different batches, and a batch
that still fails to compile is split until it does. A header is linted with the sources that include it.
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

BATCH_SIZE = 40
INCLUDE = re.compile(r'^#include "(.+)"', re.M)
NAMESPACE = re.compile(r"^namespace ([\w:]+) \{", re.M)
TYPE_NAME = re.compile(r"^(?:struct|class|enum class|using) (\w+)\b(?!::)", re.M)
FUNCTION_OR_CONSTANT_NAME = re.compile(r"^[\w\[][^(={\n]* (\w+)(?:\(| =|\{)", re.M)
COMPILE_ERROR = re.compile(r"^(?:(\S+):\d+:\d+: )?error: .*\[clang-diagnostic-error\]$", re.M)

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
    names = TYPE_NAME.findall(text) + FUNCTION_OR_CONSTANT_NAME.findall(text)
    return frozenset(f"{namespace}::{name}" for name in names)


@cache
def included_names(file: Path) -> frozenset[str]:
    names: set[str] = set()
    for header in map(Path, INCLUDE.findall(file.read_text())):
        if header.is_file():
            names |= declared_names(header) | included_names(header)
    return frozenset(names)


def plan_batches(flags: Flags, sources: list[Path]) -> list[Batch]:
    planned: list[tuple[Batch, Names]] = []
    for source in sources:
        declared, included = declared_names(source), included_names(source)
        names = Names(private=set(declared - included), visible=set(declared | included))
        for batch, taken in planned:
            if len(batch.sources) < BATCH_SIZE and not taken.clash_with(names):
                batch.sources.append(source)
                taken.private |= names.private
                taken.visible |= names.visible
                break
        else:
            planned.append((Batch(flags, [source]), names))
    return [batch for batch, _ in planned]


def run_tidy(batch: Batch) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.writelines(f'#include "{source}"\n' for source in batch.sources)
        joined.flush()
        command = ["clang-tidy-19", "--quiet", "--config-file=.clang-tidy", joined.name, "--", *batch.flags]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def split(batch: Batch, culprits: set[Path]) -> list[Batch]:
    apart = [source for source in batch.sources if source in culprits]
    if len(apart) in (0, len(batch.sources)):
        apart = batch.sources[::2]
    rest = [source for source in batch.sources if source not in apart]
    return [Batch(batch.flags, apart), Batch(batch.flags, rest)]


def findings(batch: Batch) -> str:
    """What clang-tidy objects to; empty when the batch is clean."""
    done = run_tidy(batch)
    if done.returncode == 0:
        return ""
    culprits = {Path(name) for name in COMPILE_ERROR.findall(done.stdout)}
    if culprits and len(batch.sources) > 1:
        clash = next(COMPILE_ERROR.finditer(done.stdout)).group()
        print(f"Splitting a batch, which is slow, because of {clash}", file=sys.stderr)
        return "".join(findings(part) for part in split(batch, culprits))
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
