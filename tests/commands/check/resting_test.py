from commands.review.replay_test import ReplayCase, changed

FIGHT = """
var value: 0..2
var mood: bool
fn set(to: 0..2) { value = to }
component Keeper { action keep when value != 1 { set(1) } }
component Rival { action undo when value == 1 { set(2) } }
action fidget { mood = !mood }
progress settles: stops set by Keeper
"""

BLINK = """
var light: bool
var done: bool
action blink when !done { light = !light }
final finished: done
"""

FROZEN = """
var lease: timer
var polled: bool
init { lease.start(2) }
urgent action poll { polled = !polled }
invariant held: !lease.expired
"""


class SavedLoops(ReplayCase):
    def assert_mended_by(self, model, old, new):
        self.save(model)
        self.replay(status=1)
        self.replay(status=0, model=changed(model, (old, new)))

    def test_a_fight_beside_a_restless_user(self):
        self.assert_mended_by(FIGHT, "action undo", "optional action undo")

    def test_a_run_that_cannot_rest(self):
        self.assert_mended_by(BLINK, "final finished", "action finish { done = true }\nfinal finished")

    def test_a_timelock(self):
        self.assert_mended_by(FROZEN, "poll {", "poll when !polled {")
