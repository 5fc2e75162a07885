"""Sorts C++ sources into units: groups that are included into one file, and compiled or linted together.

Most of a compiler's time goes on library headers and their templates, which a unit pays for once. Two sources
never share a unit if a name that is private to one could meet a name of the other, so joining them changes
the meaning of neither. The scan for names relies on the project's layout, where only what is declared
directly in a namespace starts in the first column.

As a command it prints the units of the given sources for cmake/unity.cmake, one on each line: the
unit's name and then its sources, with "|" between them.
"""
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# More would save little, and leave cores idle.
UNIT_SIZE = 32
# A unit of these has one folder only. tests/sanitizers/ replaces some of them whole, and the inlining in the
# search's inner loops should not depend on what else is in their layer.
KEPT_BY_FOLDER = re.compile(r"checker/(explore|store|symmetry|progress)"
                            r"|model/(base|interpreter)|tests")

INCLUDE = re.compile(r'^#include "(.+)"', re.M)
NAMESPACE = re.compile(r"^namespace ([\w:]+) \{", re.M)
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$.*?^\}  // namespace$", re.M | re.S)
ALIAS = re.compile(r"^(using (?:[\w:]+::)?(\w+)(?: =.*|;))", re.M)
TYPE = re.compile(r"^(?:struct|class|concept|enum class|enum) (?:alignas\(\w+\) )?(\w+)\b(?![:;(])", re.M)
FUNCTION_OR_VARIABLE = re.compile(r"^(?!(?:using|namespace|struct|class|alignas)\b)"
                                  r"[\w\[][^(={\n]* (\w+)(?:\(| =|\{|;)", re.M)


@dataclass(frozen=True)
class Name:
    namespace: str
    word: str
    # The text of a `using`, which C++ allows to be repeated.
    alias: str = ""

    def clashes_with(self, other: "Name") -> bool:
        """Whether this private name redefines, overloads or hides another with the same word."""
        is_repeated = self.alias != "" and self.alias == other.alias
        borrowed_from = self.alias.removeprefix("using ").removesuffix(f"{self.word};")
        is_borrowed = self.alias != "" and other.namespace.endswith(f"::{borrowed_from}")
        return self.namespace.startswith(other.namespace) and not is_repeated and not is_borrowed


@dataclass
class Unit:
    sources: list[Path] = field(default_factory=list)
    private: set[Name] = field(default_factory=set)
    # By word: the private names, and those of every header that is included.
    visible: dict[str, set[Name]] = field(default_factory=lambda: defaultdict(set))

    def disturbs(self, other: "Unit") -> bool:
        return any(name.clashes_with(seen) for name in self.private for seen in other.visible[name.word])

    def add(self, other: "Unit") -> None:
        self.sources = sorted(self.sources + other.sources, key=str)
        self.private |= other.private
        for word, names in other.visible.items():
            self.visible[word] |= names


def names_in(text: str, namespace: str) -> set[Name]:
    words = TYPE.findall(text) + FUNCTION_OR_VARIABLE.findall(text)
    aliases = {Name(namespace, word, alias) for alias, word in ALIAS.findall(text)}
    return aliases | {Name("" if word == "main" else namespace, word) for word in words}


@cache
def scan(file: Path) -> tuple[set[Name], set[Name]]:
    """The names that a file keeps to itself if it is a source, and all the project's names that it sees."""
    text = file.read_text(encoding="utf-8")
    namespace = "".join(NAMESPACE.findall(text)[:1]) + "::"
    headers = [ROOT / path for path in INCLUDE.findall(text)]
    included = {name for header in headers if header.is_file() for name in scan(header)[1]}
    declared = names_in(text, namespace)
    unnamed = names_in("\n".join(UNNAMED_NAMESPACE.findall(text)), namespace)
    return unnamed | (declared - included), declared | included


def unit_of(source: Path) -> Unit:
    private, visible = scan(source)
    unit = Unit([source], private)
    for name in visible:
        unit.visible[name.word].add(name)
    return unit


def pack(parts: list[Unit], size: int) -> list[Unit]:
    """Adds each part to the first unit that has room for it and no clash with it."""
    units: list[Unit] = []
    for part in parts:
        for unit in units:
            has_room = len(unit.sources) + len(part.sources) <= size
            if has_room and not unit.disturbs(part) and not part.disturbs(unit):
                break
        else:
            units.append(unit := Unit())
        unit.add(part)
    return units


def plan(sources: list[Path]) -> list[Unit]:
    """The units that the build compiles. None spans two layers. The paths are absolute."""
    folders = defaultdict(list)
    for source in sorted(sources, key=str):
        folders[source.parent.relative_to(ROOT)].append(unit_of(source))
    # A folder's sources include much the same headers, so they stay together where they can.
    groups: defaultdict[str, list[Unit]] = defaultdict(list)
    for folder, members in folders.items():
        group = str(folder) if KEPT_BY_FOLDER.match(str(folder)) else folder.parts[0]
        groups[group] += pack(members, UNIT_SIZE)
    return [unit for parts in groups.values() for unit in pack(parts, UNIT_SIZE)]


def main() -> None:
    given = {Path(argument).resolve(): argument for argument in sys.argv[1:]}
    used: Counter[str] = Counter()
    for unit in plan(list(given)):
        name = "_".join(unit.sources[0].parent.relative_to(ROOT).parts)
        used[name] += 1
        number = f"_{used[name]}" if used[name] > 1 else ""
        print(name + number, *(given[source] for source in unit.sources), sep="|")


if __name__ == "__main__":
    main()
