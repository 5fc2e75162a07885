"""The files of editors/ keep up with the parser, and work."""
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import ROOT, TIMEOUT_SECONDS, TRAWL

VSCODE = ROOT / "editors/vscode"
NEOVIM = ROOT / "editors/neovim"
# These need a neighbour, since alone they are ordinary names.
PHRASES = {"start": "on start {", "cut": "allow cut", "at": "at most", "most": "at most",
           "by": "violated by {",
           **{word: f"{word}[" for word in ("set", "queue", "bag")},
           **{word: f"{word}(" for word in ("all", "any", "count", "sum")}}

SESSION = """\
vim.wait(%d000, function() return #vim.diagnostic.get(0) > 0 end)
io.write(vim.diagnostic.get(0)[1].message, "\\n")
for line = 2, vim.fn.line("$") do
  io.write(vim.fn.synIDattr(vim.fn.synID(line, #vim.fn.getline(line):match("^%%l*"), 1), "name"), "\\n")
end
""" % TIMEOUT_SECONDS


def keywords():
    """Keywords are plain words to the lexer, so they are read from the parser's source."""
    source = "".join(path.read_text() for path in sorted((ROOT / "model/syntax").glob("*.cpp")))
    uses = r'(?:\b(?:at|accept|expect)(?:_keyword)?\(|accept_temporal\(tokens, |word == |^    \{)'
    return set(re.findall(uses + r'"([a-z]+)"', source, re.M)) - {"func"}


class EditorsTest(unittest.TestCase):
    def setUp(self):
        self.grammar = json.loads((VSCODE / "trawl.tmLanguage.json").read_text())

    def scope(self, text, word):
        """What the first rule to match there calls `word`."""
        start = text.index(word)
        for rule in self.grammar["repository"]["code"]["patterns"]:
            for match in re.finditer(rule["match"], text):
                if match.start() <= start < match.end():
                    return rule.get("name") or rule["captures"]["1" if start < match.end(1) else "2"]["name"]
        return "plain"

    def test_the_grammar_has_every_keyword(self):
        self.assertLessEqual({"leadsto", "invariant", "await", "mirrors", "routine", "none"}, keywords())
        for word in keywords():
            self.assertRegex(self.scope(PHRASES.get(word, word) + " x", word),
                             r"^(keyword|storage|constant|support)\.", word)

    def test_the_grammar_leaves_a_keyword_that_is_a_name(self):
        for text in "claim.bound", "bound = true", "bound: bool", "bound[0]", "rebound":
            self.assertEqual(self.scope(text, "bound"), "plain", text)

    def test_the_extension_names_files_that_exist(self):
        manifest = json.loads((VSCODE / "package.json").read_text())
        [grammar], [language] = manifest["contributes"]["grammars"], manifest["contributes"]["languages"]
        self.assertEqual(grammar["scopeName"], self.grammar["scopeName"])
        for name in manifest["main"], grammar["path"], language["configuration"]:
            self.assertTrue((VSCODE / name).is_file(), name)

    def test_neovim_shows_an_error_and_colours_every_keyword(self):
        phrases = [re.sub(r"^(on|allow|violated) ", "", PHRASES.get(word, word)) for word in keywords()]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "trawl").symlink_to(TRAWL)
            (folder / "model.trawl").write_text("\n".join(["#", *(phrase + ' ""' for phrase in phrases)]))
            (folder / "session.lua").write_text(SESSION)
            done = subprocess.run(
                ["nvim", "--headless", "--clean", "-n", "--cmd", f"set runtimepath^={NEOVIM}", "model.trawl",
                 "-c", "luafile session.lua", "-c", "quitall!"],
                cwd=folder, env={"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", "HOME": name},
                stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=2 * TIMEOUT_SECONDS)
        self.assertIn("unexpected character '#'", done.stdout, done.stderr)
        for phrase, group in zip(phrases, done.stdout.splitlines()[-len(phrases):]):
            self.assertRegex(group, "^trawl", phrase)
