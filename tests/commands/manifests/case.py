"""The base of the tests that run `trawl manifests` on built objects."""
import json

from commands.case import CommandTest
from support import report_of

WARNINGS = ("outage", "spread-skew", "scale-reset", "scale-blocked")
NO_START = ("never-ready", "never-settles")


def is_for_lack_of_a_budget(finding):
    """Every workload of two replicas has this warning unless it has a budget, so most tests look past it."""
    return (finding["rule"] == "outage" and finding["when"] == "sometimes"
            and finding["message"].startswith("a node upgrade")
            and "no PodDisruptionBudget" in finding["message"])


class ManifestTest(CommandTest):
    def as_text(self, objects):
        return "\n---\n".join(json.dumps(each, indent=1) for each in objects)

    def run_on(self, objects, *flags, status):
        self.text = self.as_text(objects)
        name = self.write(self.text, "input.yaml")
        return report_of(self.trawl("manifests", name, "--format", "json", *flags, status=status))

    def found(self, objects, *flags, status):
        findings = self.run_on(objects, *flags, status=status)["findings"]
        return [(each["rule"], each["name"]) for each in findings if not is_for_lack_of_a_budget(each)]

    def blamed(self, finding):
        return self.text.splitlines()[finding["line"] - 1]

    def from_flags(self, old):
        return ["--from", self.write(self.as_text(old), "old.yaml")] if old else []

    def expect(self, objects, *findings, nodes=3, in_full=False, old=None):
        """The findings are just these, each a prefix of "rule name when", and every other rule passed."""
        with self.subTest(findings=findings, objects=[each["kind"] for each in objects]):
            status = int(any(not finding.startswith(WARNINGS) for finding in findings))
            report = self.run_on(objects, "--nodes", str(nodes), *self.from_flags(old), status=status)
            if not in_full:
                report["findings"] = [each for each in report["findings"]
                                      if not is_for_lack_of_a_budget(each)]
            got = [f"{each['rule']} {each['name']} {each['when']}" for each in report["findings"]]
            self.assertEqual([text[:len(wanted)] for text,
                              wanted in zip(got, findings)] + got[len(findings):],
                             list(findings))
            self.assertTrue(report["checked"])
            # A rule may be left out only for a workload that is shown to have no healthy state.
            excused = {each["name"] for each in report["findings"] if each["rule"] in NO_START}
            skipped = [entry for entry in report["not_checked"]
                       if entry["incomplete"] or (entry.get("rule") and entry["name"] not in excused)]
            self.assertEqual(skipped, [])
            return report
        return None

    def fixes(self, objects, *flags):
        findings = self.run_on(objects, *flags, status=1)["findings"]
        return [each.get("fix") for each in findings if not is_for_lack_of_a_budget(each)]
