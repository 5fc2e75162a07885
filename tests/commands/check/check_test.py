"""`trawl check`: its exit status, its JSON and its text."""
from support import properties_of

from commands.case import COUNTER, LEASE, CommandTest

FULL_QUEUE = """\
var inbox: queue[bool, 1]
action send { inbox.push(true) }
invariant short: inbox.len <= 1
"""


def verdicts(report):
    return {name: entry["verdict"] for name, entry in properties_of(report).items()}


def trace_of(report, name):
    return properties_of(report)[name]["trace"]


def actions_of(trace):
    return [step["action"] for step in trace["steps"]]


class JsonTest(CommandTest):
    def test_a_model_that_holds(self):
        report = self.report(COUNTER, status=0)
        wanted = {"schema": 1, "verdict": "holds", "states": 3, "depth": 2, "cuts": []}
        self.assertEqual({key: report[key] for key in wanted}, wanted)
        self.assertEqual(verdicts(report), {"small": "holds", "modest": "holds", "no_errors": "holds"})

    def test_the_first_violation_leaves_the_rest_unknown(self):
        report = self.report(COUNTER, "-D", "limit=9", status=1)
        self.assertEqual(report["verdict"], "violated")
        self.assertEqual(verdicts(report), {"small": "violated", "modest": "unknown", "no_errors": "unknown"})
        trace = trace_of(report, "small")
        self.assertEqual(actions_of(trace), ["up"] * 3)
        self.assertIsNone(trace["loop_start"])
        self.assertEqual(trace["values"], {})

    def test_keep_going_decides_everything(self):
        report = self.report(COUNTER, "-D", "limit=9", "--keep-going", status=1)
        self.assertEqual(verdicts(report), {"small": "violated", "modest": "violated", "no_errors": "holds"})

    def test_kinds(self):
        model = "invariant a: true reachable b: true step c: true final d: true progress e: eventually true"
        kinds = [entry["kind"] for entry in self.report(model, status=0)["properties"]]
        self.assertEqual(kinds, ["invariant", "reachable", "step", "final", "progress", "errors"])

    def test_a_model_error_ends_with_the_failing_step(self):
        model = """component Manager[i: 0..0] {
                     var n: 0..1
                     action create when n == 0 { n = 1 }
                     action overflow when n == 1 { n += 1 }
                   }"""
        trace = trace_of(self.report(model, status=1), "no_errors")
        self.assertEqual(actions_of(trace), ["Manager.create", "Manager.overflow"])

    def test_a_loop_says_where_it_starts(self):
        model = """var n: 0..2
                   action begin when n == 0 { n = 1 }
                   action flip when n > 0 { n = 3 - n }
                   progress returns: always eventually n == 0"""
        trace = trace_of(self.report(model, status=1), "returns")
        self.assertEqual(actions_of(trace), ["begin", "flip", "flip"])
        self.assertEqual(trace["loop_start"], 1)

    def test_units_of_time_are_one_entry(self):
        model = "var alarm: timer init { alarm.start(30) } invariant silent: !alarm.expired"
        [step] = trace_of(self.report(model, status=1), "silent")["steps"]
        self.assertEqual((step["action"], step["units"]), ("time", 30))

    def test_a_trace_has_the_smallest_symbolic_values(self):
        trace = trace_of(self.report(LEASE, status=1), "in_time")
        self.assertEqual(trace["values"], {"lease": 1, "boot": 12})
        self.assertEqual([step["units"] for step in trace["steps"]], [11])

    def test_cuts_are_counted_and_make_the_run_incomplete(self):
        report = self.report("action a { bound \"no room\" } invariant fine: true", status=3)
        self.assertEqual(report["verdict"], "incomplete")
        self.assertEqual([(cut["reason"], cut["count"]) for cut in report["cuts"]], [("no room", 1)])
        self.assertEqual(verdicts(report), {"fine": "unknown", "no_errors": "unknown"})

    def test_every_engine_and_thread_count_gives_the_same_trace(self):
        model = """var cells: [0..5]0..3
                   action raise(i: 0..5) when cells[i] < 3 { cells[i] += 1 }
                   invariant low: sum(i in 0..5: cells[i]) < 12"""
        traces = [trace_of(self.report(model, "--engine", engine, "--threads", threads, status=1), "low")
                  for engine, threads in [("interpreter", "1"), ("native", "2"), ("auto", "3")]]
        self.assertEqual(len(traces[0]["steps"]), 12)
        self.assertEqual(traces[1:], [traces[0]] * 2)

    def test_symmetry_can_be_turned_off(self):
        model = "symmetric Pod[3] var up: [Pod]bool action start(p: Pod) { up[p] = true }"
        self.assertEqual(self.report(model, "--symmetry", "on", status=0)["states"], 4)
        self.assertEqual(self.report(model, "--symmetry", "off", "--por", "off", status=0)["states"], 8)


class TextTest(CommandTest):
    def test_a_trace_tells_the_story(self):
        done = self.check(COUNTER, "-D", "limit=3", status=1)
        self.assertEqual(done.stderr, "")
        self.assertIn("The counter stays below three", done.stdout)
        self.assertRegex(done.stdout, r"(?s)counts to 1.*counts to 2.*counts to 3")
        self.assertIn("model.trawl:6", done.stdout)

    def test_a_failed_assertion_gives_its_reason_and_place(self):
        shown = self.check('\naction a { assert false, "the cache is warm" }', status=1).stdout
        self.assertIn("the cache is warm", shown)
        self.assertIn("model.trawl:2", shown)

    def test_a_pass_states_its_bounds(self):
        shown = self.check(COUNTER + "fault crash = 7\naction fall { inject crash }\nsymmetric Pod[4]",
                           status=0).stdout
        for bound in (r"limit\W+2", r"crash\W+7", r"Pod\W+4"):
            self.assertRegex(shown, bound)

    def test_an_allowed_cut_holds_within_bounds(self):
        self.assertIn("incomplete", self.check(FULL_QUEUE, status=3).stdout.lower())
        self.assertIn("within bounds", self.check(FULL_QUEUE, "--allow-cuts", status=0).stdout)

    def test_hollow_passes_get_warnings(self):
        model = COUNTER + "action idle_hands when n > 5 { n = 0 }\ninvariant hollow: n > 5 implies false"
        shown = self.check(model, status=0).stdout
        self.assertRegex(shown, r"warning.*idle_hands")
        self.assertRegex(shown, r"warning.*hollow")
        self.assertNotIn("warning", self.check(COUNTER, status=0).stdout)

    def test_leadsto_is_hollow_only_if_its_premise_never_holds(self):
        model = COUNTER + "progress real: n == 1 leadsto true\nprogress hollow: n > 5 leadsto false"
        shown = self.check(model, status=0).stdout
        self.assertRegex(shown, r"warning.*hollow")
        self.assertNotRegex(shown, r"warning: in real")

    def test_a_loop_that_turns_symmetry_off_is_named(self):
        model = "symmetric Node[2] var last: ?Node\naction scan { for n in Node { last = n } }"
        shown = self.check(model, status=0).stdout
        self.assertRegex(shown, r"(?i)warning.*symmetry")
        self.assertIn("model.trawl:2", shown)


class ControlCharacterTest(CommandTest):
    TEXT = "red \x1b[31m bell \x07 csi \x9b café"

    def assert_harmless(self, shown):
        self.assertNotRegex(shown, r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

    def test_in_notes_descriptions_and_reasons(self):
        model = f"""var done: bool
                    action tell {{ note "{self.TEXT}" done = true }}
                    action cut {{ bound "{self.TEXT}" }}
                    action fail {{ assert false, "{self.TEXT}" }}
                    invariant idle "{self.TEXT}": !done // {self.TEXT}"""
        shown = self.check(model, "--keep-going", status=1).stdout
        self.assert_harmless(shown)
        self.assertIn("café", shown)
        [step] = trace_of(self.report(model, "--keep-going", status=1), "idle")["steps"]
        self.assertEqual(step["notes"], [self.TEXT])

    def test_in_a_diagnostic(self):
        self.assert_harmless(self.check(f"var n: Missing // {self.TEXT}", status=2).stderr)

    def test_in_a_file_name(self):
        name = self.write(COUNTER, "\x1b[31m.trawl")
        self.assert_harmless(self.trawl("check", name, "-D", "limit=3", status=1).stdout)
        self.assert_harmless(self.trawl("test", name, status=0).stdout)
        self.assert_harmless(self.trawl("check", name + "x", status=2).stderr)

    def test_in_an_argument(self):
        self.assert_harmless(self.check(COUNTER, "--variant", self.TEXT, status=2).stderr)
        self.assert_harmless(self.check(COUNTER, "--engine", self.TEXT, status=2).stderr)
