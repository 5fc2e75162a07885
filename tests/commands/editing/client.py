"""The base of the language server's tests: an editor's side of the protocol."""
import json
import os
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path
from urllib.parse import unquote, urlparse

from support import TIMEOUT_SECONDS, TRAWL


def path_of(uri):
    return Path(unquote(urlparse(uri).path))


def position_of(text, marked):
    """Where the `|` of `marked` falls, at the first place in `text` that reads as the rest of it."""
    before = text[:text.index(marked.replace("|", "")) + marked.index("|")]
    return {"line": before.count("\n"), "character": len(before.split("\n")[-1].encode("utf-16-le")) // 2}


class ServerTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(suffix=" é%")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.texts = {}
        self.diagnostics = {}

    def start(self, initialise=True, cache="cache"):
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.folder / cache), "TMPDIR": str(self.folder)}
        self.server = subprocess.Popen([TRAWL, "lsp"], env=environment, stdin=subprocess.PIPE,
                                       stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        watchdog = threading.Timer(TIMEOUT_SECONDS, self.server.kill)
        watchdog.start()
        for step in self.server.wait, self.server.stdout.close, self.server.stdin.close, watchdog.cancel:
            self.addCleanup(step)
        return self.result("initialize", {"capabilities": {}}) if initialise else None

    def send_bytes(self, data):
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def send(self, body):
        body = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0", **body}).encode()
        self.send_bytes(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def receive(self):
        header = self.server.stdout.readline()
        self.assertRegex(header + self.server.stdout.readline(), rb"\AContent-Length: \d+\r\n\r\n\Z")
        message = json.loads(self.server.stdout.read(int(header.split()[1])))
        if message.get("method") == "textDocument/publishDiagnostics":
            self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
        return message

    def response(self):
        while "id" not in (message := self.receive()):
            pass
        return message

    def request(self, method, parameters=None):
        self.send({"id": method, "method": method, "params": parameters})
        response = self.response()
        self.assertEqual(response["id"], method)
        return response

    def result(self, method, parameters=None):
        response = self.request(method, parameters)
        self.assertNotIn("error", response)
        return response["result"]

    def document(self, name):
        return {"textDocument": {"uri": (self.folder / name).as_uri()}}

    def type(self, text, name="model.trawl"):
        """Opens or changes a document, which is never saved."""
        parameters = self.document(name)
        if name in self.texts:
            parameters["contentChanges"] = [{"text": text}]
        else:
            parameters["textDocument"]["text"] = text
        self.send({"method": "textDocument/" + ("didChange" if name in self.texts else "didOpen"),
                   "params": parameters})
        self.texts[name] = text

    def errors(self, name="model.trawl"):
        # The server brings its diagnostics up to date before it answers.
        self.result("textDocument/hover", {**self.document(name), "position": {"line": 0, "character": 0}})
        return self.diagnostics[(self.folder / name).as_uri()]

    def ask(self, method, marked, name="model.trawl"):
        position = position_of(self.texts[name], marked)
        return self.result(f"textDocument/{method}", {**self.document(name), "position": position})

    def hover(self, marked, name="model.trawl"):
        return self.ask("hover", marked, name)["contents"]["value"]

    def definition(self, marked, name="model.trawl"):
        """The name of the file that it leads to, and the rest of the line from there."""
        location = self.ask("definition", marked, name)
        path, start = path_of(location["uri"]), location["range"]["start"]
        text = self.texts.get(path.name) or path.read_text("utf-8")
        return path.name, text.split("\n")[start["line"]][start["character"]:]
