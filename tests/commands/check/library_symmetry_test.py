"""A loop in the library that depends on its order turns symmetry off for every model that uses it."""
import unittest

from support import ROOT, report_of, trawl


class LibrarySymmetryTest(unittest.TestCase):
    def test_no_example_loses_symmetry(self):
        models = [*ROOT.glob("examples/incidents/*.trawl"), *ROOT.glob("examples/kivi/*.trawl")]
        self.assertGreater(len(models), 10)
        for model in models:
            with self.subTest(model=model.name):
                report = report_of(trawl("check", model, "--max-states", "1", "--format", "json"))
                lost = [warning for warning in report["warnings"] if warning["kind"] == "symmetry-off"]
                self.assertEqual(lost, [])
