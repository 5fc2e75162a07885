"""Each entry of cases/expected.json gives a file's findings, and the rules that it must pass."""
import json
import unittest
from pathlib import Path

from support import report_of, trawl

CASES = Path(__file__).resolve().parent / "cases"


class CasesTest(unittest.TestCase):
    def test_cases(self):
        for case in json.loads((CASES / "expected.json").read_text()):
            with self.subTest(case["file"]):
                self.check(case)

    def check(self, case):
        done = trawl("manifests", CASES / case["file"], *case["args"], "--format", "json")
        report = report_of(done)
        findings = report["findings"]
        self.assertTrue(report["checked"])
        if not {"never-ready", "never-settles"} & {finding["rule"] for finding in findings}:
            self.assertEqual([entry for entry in report["not_checked"] if entry.get("rule")], [])
        for wanted in case["must"]:
            self.assertTrue(any(wanted.items() <= finding.items() for finding in findings),
                            f"no finding {wanted}")
        for finding in findings:
            self.assertNotIn(finding["rule"], case["must_not"])
            self.assertGreater(finding["line"], 0)
        self.assertEqual(done.returncode, int(any(finding["severity"] == "error" for finding in findings)))
