"""Colour and the live progress line appear only on a terminal."""
import json
import re

from commands.case import COUNTER, ENDLESS, CommandTest

COLOUR = re.compile(r"\x1b\[[\d;]*m")


class TerminalTest(CommandTest):
    def test_the_progress_line_rewrites_itself(self):
        status, screen, output = self.on_terminal("check", self.write(ENDLESS), streams=["stderr"],
                                                  interrupt_at="states")
        self.assertEqual(status, 3)
        for part in ("\r", "states", "/s", "depth", "B"):
            self.assertIn(part, screen)
        self.assertNotIn("\n", screen)
        self.assertNotIn("\x1b", output)

    def test_no_progress_in_a_pipe(self):
        done = self.check(ENDLESS, "--max-time", "1s", status=3)
        self.assertEqual(done.stderr, "")
        self.assertNotIn("\x1b", done.stdout)

    def test_colour_adds_nothing_else(self):
        arguments = ["check", self.write(COUNTER), "-D", "limit=3"]
        _, screen, _ = self.on_terminal(*arguments, streams=["stdout"])
        self.assertRegex(screen, COLOUR)
        plain = self.trawl(*arguments, status=1).stdout
        digits = re.compile(r"[\d.]+ ?m?s\b")
        self.assertEqual(digits.sub("", COLOUR.sub("", screen)), digits.sub("", plain))

    def test_no_color_is_respected(self):
        _, screen, _ = self.on_terminal("check", self.write(COUNTER), environment={"NO_COLOR": "1"})
        self.assertIn("small", screen)
        self.assertNotRegex(screen, COLOUR)

    def test_json_is_never_coloured(self):
        _, screen, _ = self.on_terminal("check", self.write(COUNTER), "--format", "json", streams=["stdout"])
        self.assertEqual(json.loads(screen)["verdict"], "holds")
