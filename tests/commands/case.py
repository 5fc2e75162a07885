"""The base of the command-line tests, and the models that several of them use."""
import os
import pty
import select
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from support import TIMEOUT_SECONDS, TRAWL, report_of, trawl

COUNTER = """\
const limit = 2
var n: 0..9

action up when n < limit {
  n += 1
  note "counts to {n}"
}

invariant small "The counter stays below three": n < 3
invariant modest: n < 5
"""

# Far more states than any test waits for.
ENDLESS = """\
var cells: [0..39]0..3

action raise(i: 0..39) when cells[i] < 3 { cells[i] += 1 }

invariant in_range: cells[0] <= 3
reachable begins: cells[0] == 1
"""

LEASE = """\
symbolic lease: 1..60
symbolic boot: 1..60
var expiry: timer
var booting: timer

init {
  expiry.start(lease + 10)
  booting.start(boot)
}

invariant in_time: !(expiry.expired && booting.running)
"""


class CommandTest(unittest.TestCase):
    """Runs the program in a folder of its own, where the model is model.trawl."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, text, name="model.trawl"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def trawl(self, *arguments, status):
        done = trawl(*arguments, cwd=self.folder)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def check(self, model, *flags, status):
        return self.trawl("check", self.write(model), *flags, status=status)

    def report(self, model, *flags, status):
        return report_of(self.check(model, *flags, "--format", "json", status=status))

    def on_terminal(self, *arguments, streams=("stdout", "stderr"), interrupt_at=None, environment=None):
        """Runs with `streams` on a terminal; returns the exit status, the screen and what went elsewhere.

        Sends SIGINT once the screen shows `interrupt_at`.
        """
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        with tempfile.TemporaryFile() as elsewhere:
            process = subprocess.Popen(
                [TRAWL, *arguments], cwd=self.folder, stdin=subprocess.DEVNULL,
                env={**inherited, "TERM": "xterm", **(environment or {})},
                **{name: terminal if name in streams else elsewhere for name in ("stdout", "stderr")})
            os.close(terminal)
            try:
                shown = b""
                for chunk in read_until_closed(screen):
                    shown += chunk
                    if interrupt_at and interrupt_at.encode() in shown:
                        process.send_signal(signal.SIGINT)
                        interrupt_at = None
                status = process.wait(TIMEOUT_SECONDS)
            finally:
                process.kill()
                process.wait()
            elsewhere.seek(0)
            return status, shown.decode().replace("\r\n", "\n"), elsewhere.read().decode()


def read_until_closed(screen):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while select.select([screen], [], [], max(0, deadline - time.monotonic()))[0]:
        try:
            chunk = os.read(screen, 65536)
        except OSError:  # How Linux says that the other end has closed.
            return
        if not chunk:
            return
        yield chunk
    raise TimeoutError("the program did not end")
