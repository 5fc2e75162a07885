"""`trawl lsp`, through the protocol."""
import random

from support import ROOT

from .client import ServerTest, path_of, position_of

MODEL = """\
import kubernetes { Resource, Controller, Result }
import "shared.trawl" { Size, twice }

// What the user
// asks for, <as> `it_is`.
struct Spec {
  size: Size, // how large
}
const limit = twice(2)
component Apps = Resource(names: 1, spec: Spec)
component Operator = Controller(watches: Apps, reconcile: reconcile)

fn reconcile(client: Operator.Client, name: Apps.Name) -> Result {
  let app = client.get(name) else { return Done }
  note "😀é {app.spec.size}"
  return Done
}
fn helper() -> int { return 1 }
init { Apps.create_now(Spec(size: Small), name: 0) }
invariant sane: limit > helper()
variant crashing {
  Operator.crash = 1
  override fn helper() -> int { return limit + 1 }
  expect sane violated
}
"""
SHARED = "enum Size { Small, Large }\n// Doubles.\nfn twice(n: int) -> int { return 2 * n }\n"


class ModelTest(ServerTest):
    def setUp(self):
        super().setUp()
        (self.folder / "shared.trawl").write_text(SHARED)
        self.start()
        self.type(MODEL)

    def test_diagnostics_come_unasked_and_follow_the_text(self):
        self.assertEqual(self.receive()["params"]["diagnostics"], [])
        broken = MODEL.replace("app.spec.size", "app.spec.sise")
        self.type(broken)
        [error] = self.receive()["params"]["diagnostics"]
        self.assertEqual(error["range"], {"start": position_of(broken, "|sise"),
                                          "end": position_of(broken, "sise|")})
        self.assertIn("did you mean 'size'?", error["message"])
        self.send({"method": "textDocument/didClose", "params": self.document("model.trawl")})
        self.assertEqual(self.receive()["params"]["diagnostics"], [])

    def test_an_error_that_only_a_variant_has(self):
        self.type(MODEL.replace("limit + 1", "limit + nope"))
        [error] = self.errors()
        self.assertIn("'nope' (in variant crashing)", error["message"])

    def test_imports_are_read_from_unsaved_text_and_then_from_disk(self):
        self.type(SHARED.replace("2 * n", "2 * m"), "shared.trawl")
        [error] = self.errors()
        self.assertEqual(error["range"]["start"], position_of(MODEL, '|"shared.trawl"'))
        self.assertIn("shared.trawl:3:38: unknown name 'm'", error["message"])
        self.assertEqual(path_of(error["relatedInformation"][0]["location"]["uri"]).name, "shared.trawl")
        self.assertEqual(len(self.errors("shared.trawl")), 1)
        self.send({"method": "textDocument/didClose", "params": self.document("shared.trawl")})
        self.assertEqual(self.errors(), [])
        (self.folder / "shared.trawl").unlink()
        self.send({"method": "workspace/didChangeWatchedFiles", "params": {"changes": []}})
        self.assertIn("there is no file", self.errors()[0]["message"])

    def test_hover_gives_the_type_and_the_comment(self):
        for marked, wanted in {
            "{a|pp.spec": ["app: Apps.Object"],
            "spec.size|}": ["size: Size", "how large"],
            "spec: |Spec": ["struct Spec {", "What the user\nasks for, \\<as\\> `it_is`."],
            "sane: |limit": ["const limit: int = 4"],
            "|twice(2)": ["fn twice(n: int) -> int", "Doubles."],
            "client.|get": ["fn Operator.Client.get(name: ", ") -> ?Apps.Object"],
            "= |Controller(": ["module Controller(\n  watches: component,", "style of controller-runtime"],
            "|reconcile: reconcile": ["reconcile: fn", "name: watches.Name"],
            "Operator.|crash": ["fault crash"],
            "= |client.get": ["client: Operator.Client"],
        }.items():
            for part in wanted:
                self.assertIn(part, self.hover(marked), marked)
        self.assertIsNone(self.ask("hover", "What |the user"))
        self.assertEqual(self.ask("hover", "spec.s|ize}")["range"]["start"], position_of(MODEL, "|size}"))

    def test_definitions(self):
        for marked, (file, line) in {
            "{|app.spec": ("model.trawl", "app = client"),
            "get(|name)": ("model.trawl", "name: Apps.Name)"),
            "Spec(|size": ("model.trawl", "size: Size"),
            "expect |sane": ("model.trawl", "sane: limit"),
            "return |limit": ("model.trawl", "limit = "),
            "size: |Small": ("shared.trawl", "Small, Large"),
            "Size, |twice": ("shared.trawl", "twice(n: int)"),
            "{ |Resource": ("api.trawl", "Resource("),
            "|names: 1": ("api.trawl", "names: int"),
            "app.|spec": ("api.trawl", "spec: "),
            "client.|get": ("controller.trawl", "get(name"),
            "return |Done": ("controller.trawl", "Done, "),
            "Operator.|crash": ("process.trawl", "crash = "),
        }.items():
            found_file, found_line = self.definition(marked)
            self.assertEqual((found_file, found_line[:len(line)]), (file, line), marked)

    def test_generic_functions_aliases_and_var_parameters(self):
        self.type("module Kind() { var n: 0..3 }\ncomponent Maps = Kind()\ncomponent Same = Maps\n"
                  "fn bump(var n: 0..3) { n += 1 }\nfn grow(kind: component) { bump(kind.n) }\n"
                  "action go when Same.n < 3 { grow(kind: Same) }\n")
        self.assertEqual(self.errors(), [])
        for marked, wanted in {
            "{ |bump(kind": "fn bump(var n: 0..3)",
            "{ |grow(": "fn grow(kind: component)",
            "bump(|kind": "kind: component",
            "grow(|kind: Same": "kind: component",
            "when |Same": "component Same = Maps",
            "Same.|n": "var Maps.n: 0..3",
        }.items():
            self.assertIn(wanted, self.hover(marked), marked)

    def test_the_library_is_a_real_file_that_leads_further(self):
        copy = path_of(self.ask("definition", "= |Controller(")["uri"])
        self.assertTrue(copy.is_relative_to(self.folder / "cache"))
        self.assertEqual(copy.read_bytes(), (ROOT / "model/kubernetes/controller.trawl").read_bytes())
        self.assertEqual(copy.stat().st_mode & 0o222, 0)
        self.type(copy.read_text("utf-8"), copy)
        self.assertEqual(self.errors(copy), [])
        self.assertEqual(self.definition("= |Informer(", copy)[0], "informer.trawl")
        copy.unlink()
        copy.write_text("spoilt")
        self.assertEqual(self.definition("= |Controller("), ("controller.trawl", "Controller("))

    def test_names_are_still_known_around_what_is_being_typed(self):
        self.assertEqual(self.errors(), [])
        self.type(MODEL.replace("  return Done\n", "  if app.\n\n  return Done\n"))
        self.assertNotEqual(self.errors(), [])
        self.assertIn("Apps.Object", self.hover("let |app"))
        self.assertEqual(self.definition("> |helper()"), ("model.trawl", "helper() -> int { return 1 }"))
        self.assertIsNone(self.ask("hover", "if a|pp."))

    def test_half_typed_models(self):
        chance = random.Random(1)
        for _ in range(60):
            cut = chance.randrange(len(MODEL))
            text = MODEL[:cut] + MODEL[cut + chance.choice([1, 3, 20, len(MODEL)]):]
            self.type(text)
            for error in self.errors():
                self.assertNotIn("internal error", error["message"])
                self.assertLessEqual(error["range"]["end"]["line"], text.count("\n"))
            for method in "textDocument/hover", "textDocument/definition":
                position = {"line": chance.randrange(30), "character": chance.randrange(60)}
                self.result(method, {**self.document("model.trawl"), "position": position})

    def test_formatting(self):
        self.assertEqual(self.result("textDocument/formatting", self.document("model.trawl")), [])
        self.type("var  n:bool\r\n//😀")
        self.assertEqual(self.result("textDocument/formatting", self.document("model.trawl")), [{
            "range": {"start": {"line": 0, "character": 0}, "end": {"line": 1, "character": 4}},
            "newText": "var n: bool\r\n//😀\r\n"}])
        self.type("var n:")
        self.assertIsNone(self.result("textDocument/formatting", self.document("model.trawl")))

    def test_a_change_with_a_range(self):
        span = {"start": position_of(MODEL, "|size}"), "end": position_of(MODEL, "size|}")}
        self.send({"method": "textDocument/didChange", "params": {
            **self.document("model.trawl"), "contentChanges": [{"range": span, "text": "colour"}]}})
        self.assertIn("has no 'colour'", self.errors()[0]["message"])


class ProtocolTest(ServerTest):
    def test_life_cycle(self):
        self.start(initialise=False)
        self.assertEqual(self.request("shutdown")["error"]["code"], -32002)
        self.assertTrue(self.result("initialize", {})["capabilities"]["definitionProvider"])
        self.assertEqual(self.request("textDocument/rename", {})["error"]["code"], -32601)
        self.assertIsNone(self.result("shutdown"))
        self.assertEqual(self.request("textDocument/hover", {})["error"]["code"], -32600)
        self.send({"method": "exit"})
        self.assertEqual(self.server.wait(), 0)

    def test_it_ends_when_the_editor_goes_away_in_mid_message(self):
        self.start()
        self.send_bytes(b"Content-Length: 999999999999\r\n\r\n{")
        self.server.stdin.close()
        self.assertEqual(self.server.wait(), 1)

    def test_malformed_messages(self):
        self.start()
        deep = b"[" * 100_000 + b"]" * 100_000
        hover = {"id": 1, "method": "textDocument/hover"}
        for body, code in [
            (b"{nope", -32700), (b"", -32700), (b'"\xff"', -32700), (b"7", -32600), (deep, -32600),
            (b'{"method": "shutdown", "id": %s}' % deep, -32600), ({"id": 1, "method": 5}, -32600),
            (hover, -32602), ({**hover, "params": {"textDocument": {"uri": 5}}}, -32602),
            ({**hover, "params": {**self.document("a"), "position": {"line": -1, "character": 0}}}, -32602),
        ]:
            self.send(body)
            self.assertEqual(self.response()["error"]["code"], code, str(body)[:80])
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": None}})
        self.send({"method": "textDocument/didChange",
                   "params": {**self.document("unopened"), "contentChanges": [{"text": ""}]}})
        self.send_bytes(b"Content-Length: many\r\n\r\nnoise\n" + b"x" * 100_000)
        self.type("var n: Nope\0")
        self.assertEqual(len(self.errors()), 1)

    def test_a_buffer_that_is_no_file(self):
        self.start()
        document = {"textDocument": {"uri": "untitled:Untitled-1", "text": "const a = 1 const b = a"}}
        self.send({"method": "textDocument/didOpen", "params": document})
        found = self.result("textDocument/definition", {**document, "position": {"line": 0, "character": 22}})
        self.assertEqual((found["uri"], found["range"]["start"]["character"]), ("untitled:Untitled-1", 6))

    def test_the_library_opens_even_if_the_cache_cannot_be_written(self):
        (self.folder / "file").touch()
        self.start(cache="file")
        self.type("import kubernetes { Controller }")
        self.assertEqual(self.definition("|Controller"), ("controller.trawl", "Controller("))
