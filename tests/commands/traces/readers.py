"""Reads exported files back with the programs that users would give them to."""
import functools
import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from support import TIMEOUT_SECONDS, TRAWL
from commands.traces.browser import shared_browser

SVG = "{http://www.w3.org/2000/svg}"


def output_of(command, text):
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", timeout=TIMEOUT_SECONDS)
    if done.returncode != 0 or "rror" in done.stderr:
        raise AssertionError(f"{command[0]} refuses it: {done.stderr}")
    return done.stdout


def read_dot(text):
    """The lines that Graphviz draws: those of the title, of each node by name, and of each edge."""
    picture = ElementTree.fromstring(output_of(["dot", "-Tsvg"], text)).find(f"{SVG}g")

    def lines(group):
        return [line.text.replace("\xa0", " ") for line in group.findall(f"{SVG}text")]

    def groups(kind):
        found = picture.findall(f"{SVG}g[@class='{kind}']")
        return [(group.findtext(f"{SVG}title"), lines(group)) for group in found]

    return lines(picture), dict(groups("node")), groups("edge")


def read_markdown(text):
    """The HTML that GitHub's parser makes of it, with any raw HTML let through, as a tree."""
    extensions = [word for name in ("table", "autolink", "strikethrough") for word in ("-e", name)]
    html = output_of(["cmark-gfm", "--unsafe", *extensions], text)
    return ElementTree.fromstring(f"<body>{html.replace('<br>', '<br/>')}</body>")


def diagram_in(markdown):
    return markdown.find("pre/code[@class='language-mermaid']").text


@functools.cache
def mermaid_page():
    """A page that loads Mermaid, which is installed beside the program whenever the lock file changes."""
    pinned = Path(__file__).parent / "mermaid"
    folder = TRAWL.parent / "mermaid"
    stamp = folder / "installed-lock.json"
    lock = (pinned / "package-lock.json").read_bytes()
    if not stamp.exists() or stamp.read_bytes() != lock:
        shutil.copytree(pinned, folder, dirs_exist_ok=True)
        subprocess.run(["npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund",
                        "--loglevel=error"], cwd=folder, check=True)
        stamp.write_bytes(lock)
    page = folder / "page.html"
    page.write_text('<!DOCTYPE html><meta charset="utf-8">'
                    '<script src="node_modules/mermaid/dist/mermaid.min.js"></script><body></body>')
    return page


def read_mermaid(text):
    """The lines that Mermaid draws, with the limits and the settings that it has by default."""
    browser = shared_browser()
    if not browser.evaluate("'mermaid' in window"):
        browser.open(mermaid_page())
    browser.evaluate(f"mermaid.render('diagram' + Date.now(), {json.dumps(text)})"
                     ".then(({svg}) => { document.body.innerHTML = svg; })")
    if browser.texts(".actor") == []:
        raise AssertionError(f"Mermaid draws no sequence diagram: {browser.texts('svg p, svg text')}")
    return browser.texts("svg text")
