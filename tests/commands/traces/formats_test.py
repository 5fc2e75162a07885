"""What each format makes of loops, values, and very short and very long traces."""
from commands.case import COUNTER, LEASE
from commands.traces.case import LONG, LOOP, STALE_CACHE, TraceTest
from commands.traces.itf import read_itf
from commands.traces.readers import read_dot, read_markdown, read_mermaid

EVERY_TYPE = """\
enum Colour { Red, Green }
enum Message { Ping, Data(size: 0..3) }
symmetric Node[2]
struct Label { tag: Colour, value: -3..3 }

var done: bool
var label: Label
var maybe: ?Label
var number: ?2..5
var colours: set[Colour]
var load: [Node]0..1
var mail: queue[Message, 3]
var tokens: bag[Colour, 2]
type Answer = 0..3 or Colour
var answers: [bool]Answer
var alarm: timer

action fill when !done {
  done = true
  label = Label(tag: Green, value: -2)
  maybe = label
  number = 4
  colours.add(Green)
  mail.push(Data(3))
  mail.push(Ping)
  tokens.add(Red)
  tokens.add(Red)
  answers[true] = Green
  alarm.start(7)
}

invariant idle: !done
"""

ODD_ENDS = {
    "no steps and no variables": "invariant never: false",
    "an error in init": "var n: 0..1\ninit { n += 2 }",
    "an error in a step": "var n: 0..1\naction up { n += 1 }",
    "a run that stops": "var n: 0..2\naction up when n < 1 { n += 1 }\nprogress full: eventually n == 2",
    "only time, with symbolic values": LEASE,
    "a deadline": LOOP.replace("eventually always lit", "started leadsto lit within 2"),
}


class FormatsTest(TraceTest):
    def test_itf_encodes_every_type(self):
        self.export(EVERY_TYPE)
        _, (first, last) = read_itf(self.read("itf.json"))
        self.assertEqual([first["maybe"], first["alarm"]], [("None", None), ("Stopped", None)])
        label = {"tag_": "Green", "value": -2}
        self.assertEqual(last, {
            "done": True, "label": label, "maybe": ("Some", label), "number": ("Some", 4),
            "colours": {"Green"}, "load": {"Node1": 0, "Node2": 0},
            "mail": [("Data", {"size": 3}), ("Ping", None)], "tokens": {"Red": 2},
            "answers": {False: ("Ok", 0), True: ("Err", "Green")}, "alarm": ("Running", 7)})

    def test_a_loop_is_closed_in_each_format(self):
        self.export(LOOP)
        itf, states = read_itf(self.read("itf.json"))
        loop = states[itf["loop"]:]
        self.assertCountEqual([(state["lit"], state["pause"][0]) for state in loop],
                              [(lit, pause) for lit in (False, True) for pause in ("Running", "Expired")])
        self.assertIn(f"s{len(states) - 1}->s{itf['loop']}", dict(read_dot(self.read("dot"))[2]))
        self.assertIn("loop", read_mermaid(self.read("mmd")))
        self.assertIn(f"**From here it repeats for ever** | | |\n| {itf['loop'] + 1} |", self.read("md"))

    def test_the_diagram_shows_writes_deliveries_and_stale_reads(self):
        self.export(STALE_CACHE, "--all-steps")
        diagram = self.read("mmd")
        self.assertIn("L0 as Shared state\n  participant L1 as User\n  participant L2 as Controller", diagram)
        self.assertRegex(diagram, "L1->>L0: 1. grows the volume to 1.*\n  L0-->>L2: 2. runs deliver")
        self.assertIn("size: 1 in its cache, which is stale", " ".join(read_mermaid(diagram)))

    def test_every_way_for_a_run_to_end(self):
        for name, model in ODD_ENDS.items():
            with self.subTest(name):
                self.export(model)
                summary = read_itf(self.read("itf.json"))[0]["#meta"]["failure"]
                self.assertIn(summary, " ".join(read_dot(self.read("dot"))[1]["failure"]))
                self.assertIn(summary, " ".join(read_mermaid(self.read("mmd"))))
                self.assertIn(summary, "".join(read_markdown(self.read("md")).itertext()))
                page = self.open_page("#end")
                self.assertEqual(page.texts("#now h2"), [summary])
                self.assertEqual(page.problems(), [])

    def test_a_rate_names_the_steps_that_it_counted(self):
        self.export("var held: bool\naction take when !held { held = true }\n"
                    "action drop when held { held = false }\nrate slow: at most 2 take per 5")
        self.assertIn("the count reaches 3 in steps 1, 3, 5, and the limit is 2", self.read("txt"))

    def test_a_trace_that_a_fix_blocks_is_not_called_a_violation(self):
        self.check(COUNTER, "-D", "limit=3", "--trace", "saved.json", status=1)
        self.trawl("replay", "saved.json", "model.trawl", "-D", "limit=2", "--trace", "trace.html",
                   "--trace", "trace.itf.json", status=0)
        self.assertEqual(read_itf(self.read("itf.json"))[0]["#meta"]["status"], "ok")
        page = self.open_page("#end")
        self.assertEqual(page.texts(".mended #title"), ["small is not violated by this run"])
        self.assertIn("blocked", page.texts("#now h2")[0])

    def test_a_long_diagram_keeps_its_end_and_stays_within_what_mermaid_draws(self):
        self.export(LONG)
        drawn = read_mermaid(self.read("mmd"))
        self.assertIn("n: 999 -> 1000", drawn)
        self.assertTrue(any(line.endswith("are left out") for line in drawn))
        self.assertEqual(len(read_markdown(self.read("md")).findall("details/table/tbody/tr")), 1000)
