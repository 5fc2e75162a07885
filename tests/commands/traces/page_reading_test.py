"""The page as a reader meets it: on a phone, through a link, with many lanes, and on real bugs."""
import json

from commands.designs import RACE
from commands.traces.case import LONG, LOOP, STALE_CACHE, TraceTest
from support import ROOT

PHONE = (390, 720)
LAPTOP = (1280, 720)

# Nine lanes, a clock and a loop, whose steps are in the last lane.
CROWD = """\
var turn: 0..8
var lit: bool
var pause: timer
component Runner[leg: 0..7] {
  action pass when turn == leg {
    turn += 1
    pause.start(3)
    note "hands the baton on, and says so at some length, as a model's notes do"
  }
}
component Lamp {
  action flip when turn == 8 && pause.expired {
    lit = !lit
    pause.start(3)
  }
}
progress settles: eventually always lit
"""

# The resizer's own change does not make its copy stale. The user's does.
OVERWRITE = """\
struct Volume { size: 0..2, is_shared: bool }
var volume: Volume
var was_shared: bool
action resize when volume.size == 0 {
  var copy = volume
  copy.size = 2
  yield
  volume = copy
}
action share { volume.is_shared = true  was_shared = true }
invariant kept: was_shared implies volume.is_shared
"""

# What keeps an element from being read: its own overflow, a box that clips it, or the edge of the window.
CUT_OFF = """(selector, vertically) => [...document.querySelectorAll(selector)].filter((node) => {
  const inner = node.getBoundingClientRect();
  const leaves = (box, upright) => inner.left < box.left - 1 || inner.right > box.right + 1
    || (upright && (inner.top < box.top - 1 || inner.bottom > box.bottom + 1));
  let isCut = inner.width === 0 || node.scrollWidth > node.clientWidth + 1 && node.clientWidth > 0
    || leaves({left: 0, top: 0, right: innerWidth, bottom: innerHeight}, vertically);
  for (let outer = node.parentElement; outer !== document.body; outer = outer.parentElement) {
    isCut ||= getComputedStyle(outer).overflowY !== "visible"
      && leaves(outer.getBoundingClientRect(), vertically || innerWidth < 900);
  }
  const bar = document.querySelector("nav").getBoundingClientRect();
  return isCut || (vertically && innerWidth < 900 && inner.bottom > bar.top + 1);
}).map((node) => node.textContent)"""


class ReadingTest(TraceTest):
    def export_page(self, path, variant):
        self.trawl("check", ROOT / "examples" / path, "--variant", variant, "--trace", "trace.html", status=1)

    def export_finding(self, rule, status):
        self.trawl("manifests", ROOT / f"examples/manifests/{rule}.yaml", "--rule", rule,
                   "--trace", "trace.html", status=status)

    def assert_whole(self, page, selector, on_screen=False):
        """With `on_screen`, it must also need no scrolling up or down."""
        self.assertTrue(page.texts(selector), selector)
        self.assertEqual(page.evaluate(f"({CUT_OFF})({json.dumps(selector)}, {json.dumps(on_screen)})"), [])

    def test_a_phone_shows_the_cards_the_stale_read_and_the_verdict_whole(self):
        self.export_page("operators/tutorial.trawl", "shipped")
        page = self.open_page(size=PHONE)
        self.assert_whole(page, ".cause", on_screen=True)
        self.assert_whole(page, ".card, .card .note, nav button:not([hidden])")
        page.press("s")
        self.assert_whole(page, "[aria-current] .card, .callout", on_screen=True)
        page.click("#inspect")
        self.assert_whole(page, "#state td, #source .line")
        page.press("End")
        self.assert_whole(page, ".verdict", on_screen=True)
        self.assertEqual(page.evaluate("document.documentElement.scrollWidth <= innerWidth"), True)
        self.assertEqual(page.problems(), [])

    def test_a_phone_shows_the_fix_whole(self):
        self.export_finding("rollout-stuck", status=1)
        self.assert_whole(self.open_page(size=PHONE), "h1, #preface .line, .fix", on_screen=True)

    def test_a_link_opens_its_own_step_even_if_that_is_folded(self):
        self.export_page("races/zookeeper_claims.trawl", "reported")
        page = self.open_page()
        self.assertTrue(page.texts(".fold"))
        for step in range(1, page.evaluate("story.steps.length") + 1):
            page.evaluate("view.opened.clear(); layOut();"
                          f"new Promise((done) => {{ onhashchange = done; location.hash = '#{step}'; }})")
            self.assertEqual(page.texts(".step[aria-current] .gutter"), [str(step)])
        self.assertTrue(self.open_page("#8").texts("#now h2")[0].startswith("8. "))

    def test_stepping_onto_a_fold_leaves_it_folded(self):
        self.export(STALE_CACHE)
        page = self.open_page("#1")
        page.press("ArrowRight")
        address = page.evaluate("location.hash")
        self.assertEqual(self.open_page(address).texts("[aria-current] .unfold"), ["▸ 1 cache update"])

    def test_a_link_or_end_brings_a_far_row_on_screen(self):
        self.export(LONG)
        settle = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        for size in (LAPTOP, PHONE):
            page = self.open_page("#700", size=size)
            page.evaluate(settle)
            self.assert_whole(page, "[aria-current]", on_screen=True)
            page.press("End")
            page.evaluate(settle)
            self.assert_whole(page, ".verdict", on_screen=True)

    def test_many_lanes_push_nothing_aside(self):
        self.export(CROWD)
        self.assertGreaterEqual(len(self.open_page().texts(".lane")), 9)
        for export in (lambda: None,
                       lambda: self.export_page("incidents/node_deleted.trawl", "fixed_crash_loop")):
            export()
            page = self.open_page("#end", size=LAPTOP)
            page.press("ArrowLeft")
            self.assert_whole(page, ".gutter, .time, .loop-mark span, .verdict, .card, .lane")

    def test_a_crash_has_no_arrow_of_a_cache(self):
        self.export_page("operators/tutorial.trawl", "stale_restart")
        page = self.open_page()
        page.press("r")
        arrows = page.evaluate("[...document.querySelectorAll('.row.step')]"
                               ".filter((row) => row.textContent.includes('fault: Operator.crash'))"
                               ".map((row) => row.querySelectorAll('.arrow').length)")
        self.assertEqual(arrows, [0])
        self.assertTrue(page.texts(".arrow.copy"))

    def held_after_each_step(self):
        page = self.open_page()
        page.press("r")
        held = []
        for _ in range(page.evaluate("story.steps.length")):
            page.press("ArrowRight")
            held.append(page.texts(".held td"))
        return held

    def test_a_copy_that_a_reconcile_holds_is_shown_once_it_is_stale(self):
        self.export(OVERWRITE)
        self.assertEqual(self.held_after_each_step(), [[], ["size: 2 is_shared: false"], []])

    def test_a_stale_copy_is_still_shown_when_the_cache_has_caught_up(self):
        self.export_page("operators/tutorial.trawl", "stale_restart")
        page = self.open_page()
        page.press("r")
        while page.texts(".mirrored tr:not(.held) .behind") or not page.texts(".held"):
            self.assertEqual(page.texts(".failure[aria-current]"), [])
            page.press("ArrowRight")
        self.assertIn("Operator still works with an old copy", page.texts(".callout")[0])

    def test_a_replay_ends_with_its_own_step_numbers(self):
        self.check(RACE, "--variant", "reported", "--trace", "t.json", status=1)
        slower = "var warm: 0..2\naction heat when warm < 2 { warm += 1 }\n" + \
            RACE.replace("when created < limit", "when warm == 2 && created < limit")
        for model, variant, words in [(slower, "fixed", "blocked after step 3"),
                                      (slower.replace("created += 1", "created = 1"), "reported", "step 6 ")]:
            self.trawl("replay", "t.json", self.write(model), "--variant", variant, "--trace", "trace.html",
                       status=0)
            self.assertIn(words, self.open_page().texts(".verdict")[0])

    def test_the_panel_of_a_step_starts_at_its_top(self):
        notes = "".join(f'  note "says thing {number}"\n' for number in range(30))
        self.export("var n: 0..2\n"
                    f"component Talker[side: 0..1] {{ action up when n == side {{\n{notes}n += 1 }} }}\n"
                    "invariant low: n < 2")
        page = self.open_page("#1", size=LAPTOP)
        self.assertEqual(page.evaluate("byId('now').scrollTop = 90; byId('now').scrollTop"), 90)
        page.press("ArrowRight")
        self.assertEqual(page.evaluate("byId('now').scrollTop"), 0)

    def test_the_theme_outlasts_a_reload(self):
        self.export(LOOP)
        page = self.open_page(scheme="light")
        page.press("t")
        page.reload()
        self.assertEqual(page.evaluate("document.documentElement.className"), "dark")

    def test_a_finding_has_its_severity_its_line_and_a_short_heading(self):
        self.export_finding("rollout-stuck", status=1)
        page = self.open_page(size=LAPTOP)
        self.assertEqual(page.texts("#severity"), ["error"])
        number, text = page.texts("#preface .line span")
        yaml = (ROOT / "examples/manifests/rollout-stuck.yaml").read_text().splitlines()
        self.assertEqual(yaml[int(number) - 1].strip(), text)
        self.assertLess(len(page.texts("h1")[0]), 80)
        self.assert_whole(page, ".fix", on_screen=True)
