"""The rules of the Informal Trace Format, and Apalache's: every value has its stated type."""
import json
import re

from support import Mismatch, require_equal


def require(fact, complaint):
    if not fact:
        raise Mismatch(complaint)


class TypeParser:
    """Reads Apalache's syntax for types into nested tuples."""

    def __init__(self, text):
        self.tokens = re.findall(r"\w+|->|\S", text) + ["end"]

    def take(self, token):
        found = self.tokens[0] == token
        if found:
            self.tokens.pop(0)
        return found

    def before(self, closer):
        parsed = self.single()
        if self.take("->"):
            parsed = ("map", parsed, self.single())
        require(self.tokens[0] in closer, f"expected {closer} before {self.tokens}")
        return parsed, self.tokens.pop(0)

    def single(self):
        if self.take("("):
            return self.before([")"])[0]
        if self.take("{"):
            return self.record()
        name = self.tokens.pop(0)
        if not self.take("("):
            require(name in ("Bool", "Int", "Str", "UNIT"), f"unknown type {name}")
            return (name,)
        inner = self.before([")"])[0]
        if name in ("Set", "Seq"):
            return (name, inner)
        return ("variant", {name: inner, **(self.single()[1] if self.take("|") else {})})

    def record(self):
        fields, closer = {}, ","
        while closer == ",":
            name = self.tokens.pop(0)
            require(self.take(":"), f"expected a colon after {name}")
            fields[name], closer = self.before([",", "}"])
        return ("record", fields)


def unwrap(value, key):
    require(isinstance(value, dict) and list(value) == [key], f"{value} is no {key}")
    return value[key]


def decode(value, kind, *parts):
    """The plain Python form of a value of that type."""
    if kind == "Int":
        require(re.fullmatch(r"-?\d+", unwrap(value, "#bigint")), f"{value} is no number")
        return int(value["#bigint"])
    if kind in ("Bool", "Str", "UNIT"):
        require(isinstance(value, bool if kind == "Bool" else str), f"{value} is no {kind}")
        return None if kind == "UNIT" else value
    if kind == "Seq":
        require(isinstance(value, list), f"{value} is no sequence")
        return [decode(item, *parts[0]) for item in value]
    if kind == "Set":
        members = {decode(item, *parts[0]) for item in unwrap(value, "#set")}
        require_equal("the size of a set", len(members), len(value["#set"]))
        return members
    if kind == "map":
        cells = {decode(key, *parts[0]): decode(cell, *parts[1]) for key, cell in unwrap(value, "#map")}
        require_equal("the size of a map", len(cells), len(value["#map"]))
        return cells
    require_equal("being a variant", set(value) == {"tag", "value"}, kind == "variant")
    if kind == "variant":
        return (value["tag"], decode(value["value"], *parts[0][value["tag"]]))
    require_equal("a record's fields", set(value), set(parts[0]))
    return {name: decode(field, *parts[0][name]) for name, field in value.items()}


def read_itf(text):
    """The file's JSON, and its states in plain Python."""
    itf = json.loads(text)
    require(set(itf) <= {"#meta", "params", "vars", "states", "loop"}, f"unknown keys among {list(itf)}")
    types = {name: TypeParser(text).before(["end"])[0] for name, text in itf["#meta"]["varTypes"].items()}
    require_equal("the typed variables", list(types), itf["vars"])
    require(itf["states"], "there is no initial state")
    require(itf.get("loop", 0) in range(len(itf["states"])), "the loop starts at no state")
    for index, state in enumerate(itf["states"]):
        require_equal("a state's keys", set(state), {"#meta", *types})
        require_equal("a state's index", state["#meta"]["index"], index)
    return itf, [{name: decode(state[name], *types[name]) for name in types} for state in itf["states"]]
