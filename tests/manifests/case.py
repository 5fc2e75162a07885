"""The base of the tests that run `trawl manifests` on built objects."""
import json

from cli.case import CommandTest
from support import report_of

WARNINGS = ("outage", "spread-skew")


class ManifestTest(CommandTest):
    def run_on(self, objects, *flags, status):
        self.text = "\n---\n".join(json.dumps(each, indent=1) for each in objects)
        name = self.write(self.text, "input.yaml")
        return report_of(self.trawl("manifests", name, "--format", "json", *flags, status=status))

    def found(self, objects, *flags, status):
        return [(each["rule"], each["name"]) for each in self.run_on(objects, *flags,
                                                                     status=status)["findings"]]

    def blamed(self, finding):
        return self.text.splitlines()[finding["line"] - 1]

    def expect(self, objects, *findings, nodes=3):
        """The findings are just these, each a prefix of "rule name when"."""
        with self.subTest(findings=findings, objects=[each["kind"] for each in objects]):
            status = int(any(not finding.startswith(WARNINGS) for finding in findings))
            report = self.run_on(objects, "--nodes", str(nodes), status=status)
            got = [f"{each['rule']} {each['name']} {each['when']}" for each in report["findings"]]
            self.assertEqual([text[:len(wanted)] for text,
                              wanted in zip(got, findings)] + got[len(findings):],
                             list(findings))
            self.assertTrue(report["checked"])
            self.assertEqual([entry for entry in report["not_checked"] if entry["incomplete"]], [])
            return report
        return None

    def fixes(self, objects, *flags):
        return [each.get("fix") for each in self.run_on(objects, *flags, status=1)["findings"]]
