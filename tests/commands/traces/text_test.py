"""What users write stays plain text in every format."""
import re

from commands.traces.case import TraceTest
from commands.traces.itf import read_itf
from commands.traces.readers import diagram_in, read_dot, read_markdown, read_mermaid

NOTES = [
    "\"double\" and 'single' quotes",
    "</script><script>document.title = 1</script>",
    "<!-- <script> <b>bold</b> <br/> <img src=x>",
    "a | b \\| c || d",
    "`code` ``` ~~~ *stars* _lines_ ~~gone~~",
    "back\\slash \\n \\l \\N \\G ends in \\",
    "&amp; &lt; &#35; #35; #quot; a; b",
    "[link](page.html) ![i](x.png) [^1] $$x^2$$",
    "www.example.com https://example.com a@b.org",
    "%%{init: {'theme': 'dark'}}%% %% end",
    "wrap: style a:#f00; ﬂ°°60¶ß {{trace}} )trawl\"",
    "# 1. - > === ---",
    "日本語 Ελληνικά עברית 🙂 a\u2028b",
    "line\nfeed\rreturn \x1b[31m \x07 \x7f \x85",
]
DESCRIPTION = "- <i>\"one\"</i> | `two` </title></script>\n# three"
MODEL_NAME = "a`b|\"<u>&.trawl"


def quoted(text):
    return '"' + re.sub(r'["\\{}]', r"\\\g<0>", text).replace("\n", "\\n").replace("\r", "\\r") + '"'


def shown(text):
    """Control characters are spelled out."""
    text = text.replace("\n", "\\n").replace("\x85", "\\u0085")
    return re.sub(r"[\x00-\x1f\x7f]", lambda match: f"\\x{ord(match[0]):02x}", text)


def squeezed(*lines):
    """Diagrams break lines where they must."""
    return re.sub(r"\s", "", "".join(lines))


class TextTest(TraceTest):
    def setUp(self):
        super().setUp()
        actions = "".join(f"action say{number} when n == {number} {{\n  n += 1\n  note {quoted(note)}\n}}\n"
                          for number, note in enumerate(NOTES))
        model = (f"var n: 0..{len(NOTES)}\ninit {{ note {quoted(NOTES[10])} }}\n{actions}"
                 f"invariant silent {quoted(DESCRIPTION)}: n < {len(NOTES)} // </script>\n")
        self.export_file(self.write(model, MODEL_NAME))

    def test_no_file_holds_a_control_character(self):
        for ending in ("txt", "md", "mmd", "dot", "html"):
            text = (self.folder / f"trace.{ending}").read_bytes().decode()
            self.assertIsNone(re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", text), ending)

    def test_text(self):
        for text in (*NOTES, DESCRIPTION, MODEL_NAME):
            self.assertIn(shown(text), self.read("txt"))

    def test_markdown(self):
        markdown = read_markdown(self.read("md"))
        rows = markdown.iterfind("table/tbody/tr")
        cells = ["".join(row[2].itertext()).rpartition("n: ")[0] for row in rows]
        self.assertEqual(cells[1:], list(map(shown, NOTES)))
        self.assertEqual("".join(markdown.find("blockquote/p").itertext()), shown(DESCRIPTION))
        self.assertIn(MODEL_NAME, "".join(markdown.find("p").itertext()))
        self.assertEqual(diagram_in(markdown), self.read("mmd"))
        self.assertLessEqual({node.tag for node in markdown.iter()},
                             {"body", "h2", "blockquote", "p", "strong", "code", "ul", "li", "pre", "table",
                              "thead", "tbody", "tr", "th", "td", "br"})

    def test_mermaid(self):
        drawn = squeezed(*read_mermaid(self.read("mmd")))
        for note in NOTES:
            self.assertIn(squeezed(shown(note)), drawn)
        self.assertEqual(drawn.count(squeezed(NOTES[10])), 2)

    def test_dot(self):
        title, _, edges = read_dot(self.read("dot"))
        self.assertEqual(title[1:3], [shown(DESCRIPTION), MODEL_NAME])
        self.assertEqual([lines[1] for _, lines in edges if lines], list(map(shown, NOTES)))

    def test_itf_keeps_the_very_characters(self):
        itf, _ = read_itf(self.read("itf.json"))
        self.assertEqual([state["#meta"]["notes"][0] for state in itf["states"][1:]], NOTES)
        self.assertEqual((itf["#meta"]["description"], itf["#meta"]["source"]), (DESCRIPTION, MODEL_NAME))

    def test_page(self):
        page = self.open_page("#end")
        # Each card also has its step's change.
        self.assertEqual(page.texts(".card .note")[::2], list(map(shown, NOTES)))
        self.assertEqual(page.texts("#description, #origin"), [shown(DESCRIPTION), MODEL_NAME])
        self.assertTrue(page.texts("#source .marked")[0].endswith("// </script>"))
        self.assertEqual(page.evaluate("document.title"), "silent is violated · Trawl")
        self.assertEqual(page.texts("b, i, u, img, a"), [])
        self.assertEqual(page.problems(), [])
