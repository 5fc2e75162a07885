"""The base of the tests of exported traces, and the models that several of them use."""
from commands.case import CommandTest
from commands.traces.browser import shared_browser

ENDINGS = ("txt", "md", "mmd", "itf.json", "dot", "html")

# The controller decides on a cache that has not yet heard of the second write.
STALE_CACHE = """\
struct Volume { size: 0..2, zone: 0..1 }
symmetric Token[2]
var volume: Volume
var token: ?Token

component User {
  action grow when volume.size == 0 || (volume.size == 1 && Controller.cache.size == 1) {
    volume.size += 1
    note "grows the volume to {volume.size}"
  }
}

component Controller {
  var cache: Volume mirrors volume
  var looked: bool
  var billed: 0..2

  routine action deliver when cache != volume { cache = volume }

  action look when volume.size == 2 && !looked {
    looked = cache.zone == 0
    token = fresh(Token)
  }

  action bill when looked && billed == 0 {
    billed = cache.size
    note "bills for {billed}"
  }
}

invariant billed_in_full "The bill matches the volume": Controller.billed in {0, volume.size}
"""

# It starts, and then goes round two states, waiting on the way.
LOOP = """\
var started: bool
var lit: bool
var pause: timer

component Lamp {
  action start when !started {
    started = true
    pause.start(3)
  }
  action flip when pause.expired {
    lit = !lit
    pause.start(3)
  }
}

progress settles: eventually always lit
"""

LONG = """\
var n: 0..1000
component Counter[side: 0..1] {
  action count when n < 1000 && n % 2 == side {
    n += 1
    note "counts to {n}, and says so at some length, as a model's notes do"
  }
}
invariant short: n < 1000
"""


class TraceTest(CommandTest):
    def export(self, model, *flags):
        """Writes the model's trace in every format."""
        self.export_file(self.write(model), *flags)

    def export_file(self, path, *flags):
        traces = [word for ending in ENDINGS for word in ("--trace", f"trace.{ending}")]
        return self.trawl("check", path, *flags, *traces, status=1)

    def read(self, ending):
        return (self.folder / f"trace.{ending}").read_text(encoding="utf-8")

    def open_page(self, *arguments, **options):
        browser = shared_browser()
        browser.open(self.folder / "trace.html", *arguments, **options)
        return browser
