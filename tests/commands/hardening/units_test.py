"""The build's units keep a private name private to its file."""
import runpy
import tempfile
import unittest
from pathlib import Path

UNITS = runpy.run_path(str(Path(__file__).resolve().parents[3] / "scripts/units.py"))


def count_units(*sources):
    """Each source is a namespace, and what it declares privately there."""
    with tempfile.TemporaryDirectory() as folder:
        parts = []
        for number, (namespace, text) in enumerate(sources):
            path = Path(folder, f"{number}.cpp")
            path.write_text(f"namespace {namespace} {{\nnamespace {{\n\n{text}\n\n}}  // namespace\n}}\n")
            parts.append(UNITS["unit_of"](path))
        return len(UNITS["pack"](parts, 10))


class UnitsTest(unittest.TestCase):
    def test_names_that_would_meet_are_kept_apart(self):
        for first, second in [("struct Row {};", "class Row {};"),
                              ("int size(int a) {}", "[[nodiscard]] bool size(char a) {}"),
                              ("constexpr int most = 1;", "std::atomic<int> most;"),
                              ("using Json = int;", "using Json = char;"),
                              ("using other::Row;", "enum class Row {};")]:
            with self.subTest(first):
                self.assertEqual(count_units(("a", first), ("a", second)), 2)
                self.assertEqual(count_units(("a", first), ("a::inner", second)), 2)
                self.assertEqual(count_units(("a", first), ("ab", second)), 1)

    def test_other_names_and_repeated_aliases_share_a_unit(self):
        self.assertEqual(count_units(("a", "struct Row {};"), ("a", "struct Column {};")), 1)
        self.assertEqual(count_units(("a", "using Json = int;"), ("a", "using Json = int;")), 1)
