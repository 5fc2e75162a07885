"""`trawl fmt`: the layout, and what it does to files."""
import os
import random
import re
import subprocess
import unittest

from support import ROOT, TIMEOUT_SECONDS, TRAWL

from commands.case import CommandTest

TIDY = """\
// A comment at the top.
import kubernetes { Empty }

const table: [0..1]-1..1 = [-1, 1 - -0]
enum Phase {
  Absent, // not yet
  // Its own line.
  Running(since: 0..2),
}
struct Record { phase: ?Phase, marks: set[0..3] }
var n: 0..9            // one column
var cells: [0..1]?bool // for both

fn pick(a: int, b: int = 2)
    -> int {
  return a > b ? -a : (b + 1) * table[0]
}

action step(i: 0..1)
    when n < 3 && !(n in {1, 2}) {
  either { } or {
    n += 1; yield
  }
  if any(k in {j in 0..3 where j != n}:
      k == 1
        || k == 2) {
    note "é  //  {n+1}"
    // Before a closing brace.
  } else { restart }
  let total = max(
    n,
    1,
  )
}

invariant small "Small":
  n < 9
    && n >= 0
variant one { expect small violated by {} }
// The end.
"""
MESSY = "\n\nvar   n :0 .. 3\n\n\n\naction up when(n<3){\n\tn+=1   //  more \t\n      }"
MENDED = "var n: 0..3\n\naction up when (n < 3) {\n  n += 1 //  more\n}\n"
TOKEN = re.compile(r'//.*|"(?:\\.|[^"\\])*"|\w+|\.\.|[=!<>+-]=|&&|\|\||->|\S')


def respaced(text, space):
    """The same tokens on the same lines, with `space()` before each."""
    return "\n".join("".join(space() + token for token in TOKEN.findall(line)) for line in text.split("\n"))


class FormatTest(CommandTest):
    def piped(self, text, *arguments, status=0):
        done = subprocess.run([TRAWL, "fmt", *arguments], input=text.encode(), capture_output=True,
                              timeout=TIMEOUT_SECONDS)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout.decode()

    def read(self, name="model.trawl"):
        return (self.folder / name).read_bytes().decode()

    def test_the_library_and_the_examples_are_formatted(self):
        self.trawl("fmt", "--check", ROOT / "model/kubernetes", ROOT / "examples", ROOT / "cli", status=0)

    def test_layout(self):
        self.assertEqual(self.piped(TIDY), TIDY)
        self.assertEqual(self.piped(respaced(TIDY, lambda: " "), "-"), TIDY)
        self.assertEqual(self.piped(MESSY), MENDED)

    def test_files_with_no_code(self):
        self.assertEqual(self.piped(" \n\n"), "")
        self.assertEqual(self.piped("\n  // a\n\n\n//b"), "// a\n\n//b\n")

    def test_any_spacing_comes_to_the_same_text(self):
        chance = random.Random(1)
        originals = sorted((ROOT / "model/kubernetes").glob("*.trawl"))
        for path in originals:
            text = respaced(path.read_text("utf-8"), lambda: chance.choice([" ", "\t", "   "]))
            self.write(text, path.name)
        self.trawl("fmt", ".", status=0)
        for path in originals:
            self.assertEqual(self.read(path.name), path.read_text("utf-8"), path.name)

    def test_it_is_idempotent_and_keeps_every_token_wherever_lines_break(self):
        chance = random.Random(2)
        breaks = [" "] * 6 + ["\n", "\n\n\n", " // why\n", "\n// why\n\n"]
        texts = {}
        for path in sorted((ROOT / "examples").rglob("*.trawl")):
            text = respaced(path.read_text("utf-8"), lambda: chance.choice(breaks))
            # `try` must share a line with its call.
            texts[path.name] = re.sub(r"\btry(\s|// why)+", "try ", text)
            self.write(texts[path.name], path.name)
        self.trawl("fmt", ".", status=0)
        self.trawl("fmt", "--check", ".", status=0)
        for name, text in texts.items():
            wanted = [token.rstrip() for token in TOKEN.findall(text)]
            self.assertEqual(TOKEN.findall(self.read(name)), wanted, name)

    def test_a_byte_order_mark_and_crlf_are_kept(self):
        self.assertEqual(self.piped("\ufeff" + MESSY.replace("\n", "\r\n")),
                         "\ufeff" + MENDED.replace("\n", "\r\n"))
        self.assertEqual(self.piped(MESSY.replace("\n", "\r")), MENDED)

    def test_check_lists_and_writes_nothing(self):
        self.write(MENDED, "good.trawl")
        self.write(MESSY, "deep/bad.trawl")
        self.assertEqual(self.trawl("fmt", "--check", ".", status=1).stdout, "./deep/bad.trawl\n")
        self.assertEqual(self.read("deep/bad.trawl"), MESSY)
        self.assertEqual(self.piped(MESSY, "--check", "-", status=1), "<stdin>\n")
        self.assertEqual(self.piped(MENDED, "--check", "-"), "")

    def test_the_mode_and_a_link_are_kept(self):
        model = self.folder / self.write(MESSY)
        model.chmod(0o640)
        (self.folder / "link.trawl").symlink_to("model.trawl")
        self.trawl("fmt", "link.trawl", status=0)
        self.assertEqual((self.read(), model.stat().st_mode & 0o777), (MENDED, 0o640))
        self.assertTrue((self.folder / "link.trawl").is_symlink())
        self.assertEqual(sorted(os.listdir(self.folder)), ["link.trawl", "model.trawl"])

    def test_a_formatted_file_is_not_written(self):
        model = self.folder / self.write(MENDED)
        before = model.stat().st_ino
        self.assertEqual(self.trawl("fmt", model, status=0).stdout, "")
        self.assertEqual(model.stat().st_ino, before)

    def test_a_file_that_does_not_parse_is_left_and_the_rest_go_on(self):
        self.write("var   n: 0..3\naction {", "a.trawl")
        self.write(MESSY, "b.trawl")
        errors = self.trawl("fmt", "a.trawl", "absent.trawl", "b.trawl", status=2).stderr
        self.assertIn("a.trawl:2:8: error: ", errors)
        self.assertIn("cannot read absent.trawl", errors)
        self.assertEqual((self.read("a.trawl"), self.read("b.trawl")), ("var   n: 0..3\naction {", MENDED))
        self.assertEqual(self.piped("action {", status=2), "")

    @unittest.skipIf(os.geteuid() == 0, "root may write to anything")
    def test_a_read_only_file_is_left(self):
        (self.folder / self.write(MESSY)).chmod(0o444)
        self.assertIn("read-only", self.trawl("fmt", ".", status=2).stderr)
        self.assertEqual(self.read(), MESSY)
