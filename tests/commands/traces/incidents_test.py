"""The reported trace of every incident, in every format, read back by a real consumer."""
import re

from support import ROOT, report_of
from commands.traces.case import TraceTest
from commands.traces.itf import read_itf
from commands.traces.readers import diagram_in, read_dot, read_markdown, read_mermaid


class IncidentsTest(TraceTest):
    def test_every_format_of_every_incident(self):
        models = sorted((ROOT / "examples/incidents").glob("*.trawl"))
        self.assertTrue(models)
        for model in models:
            with self.subTest(model.name):
                report = report_of(self.export_file(model, "--variant", "reported", "--format", "json"))
                violated = next(entry for entry in report["properties"] if entry.get("trace"))
                for check in (self.check_text, self.check_markdown, self.check_mermaid, self.check_itf,
                              self.check_dot, self.check_page):
                    check(violated["name"], violated["trace"])

    @staticmethod
    def goes_round(trace):
        return trace["loop_start"] not in (None, len(trace["steps"]))

    def check_text(self, name, trace):
        self.assertTrue(self.read("txt").startswith(f"{name} is violated"))
        self.assertIn(trace["failure"]["summary"], self.read("txt"))

    def check_markdown(self, name, trace):
        markdown = read_markdown(self.read("md"))
        self.assertEqual(markdown.findtext("h2"), f"{name} is violated")
        self.assertEqual(diagram_in(markdown), self.read("mmd"))
        rows = [row for row in markdown.iterfind("table/tbody/tr") if row[0].text]
        self.assertEqual([row[1].findtext("code") for row in rows],
                         [line["actor"] for line in trace["story"]["lines"]])
        self.assertIn(trace["story"]["cause"], "".join(markdown.itertext()))

    def check_mermaid(self, _, trace):
        numbers = [re.split(r"[-.]", line)[0] for line in read_mermaid(self.read("mmd"))]
        self.assertLessEqual({str(line["first_step"]) for line in trace["story"]["lines"]}, set(numbers))

    def check_itf(self, name, trace):
        itf, _ = read_itf(self.read("itf.json"))
        self.assertEqual(itf["#meta"]["property"], name)
        self.assertEqual(itf.get("loop"), trace["loop_start"])
        steps = [state["#meta"] for state in itf["states"][1:]]
        steps += [itf["#meta"]["loopStep"]] if self.goes_round(trace) else []
        self.assertEqual([step["action"] for step in steps], [step["action"] for step in trace["steps"]])

    def check_dot(self, name, trace):
        title, _, edges = read_dot(self.read("dot"))
        self.assertEqual(title[0], f"{name} is violated")
        self.assertEqual(len([lines for _, lines in edges if lines]), len(trace["story"]["lines"]))

    def check_page(self, name, trace):
        page = self.open_page()
        self.assertEqual(page.texts("#title"), [f"{name} is violated"])
        self.assertEqual(page.texts(".cause"), [trace["story"]["cause"]])
        self.assertEqual(len(page.texts(".row.step")), len(trace["story"]["lines"]))
        page.press("r")
        for number in range(1, len(trace["steps"]) + 1):
            page.press("ArrowRight")
            self.assertTrue(page.texts("#now h2")[0].startswith(f"{number}. "))
            self.assertTrue(page.texts("[aria-current] .note"))
        page.press("ArrowRight")
        self.assertEqual(page.texts("#now h2"), [trace["failure"]["summary"]])
        self.assertEqual(bool(page.texts(".loop-mark")), self.goes_round(trace))
        self.assertEqual(page.problems(), [])
