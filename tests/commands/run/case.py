"""The base of the tests of `trawl run`. Those that need a control plane spend their time waiting, and so run
side by side."""
import os
import shutil
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from commands.case import CommandTest
from conformance.programs import Unavailable, install
from support import ROOT, TRAWL, report_of

EXAMPLES = ROOT / "examples/run"
FIXTURES = Path(__file__).parent / "fixtures"
MANAGER = EXAMPLES / "stock/manager"
# Only to end a hang.
SWEEP_SECONDS = 900
SIDE_BY_SIDE = 3
CONFIG = "{apiVersion: v1, kind: ConfigMap, metadata: {name: wish}, data: {size: small}}"
ONE_STEP = f"format: 1\npatience: 500ms\nsteps:\n  - apply: {CONFIG}\n"
# The start of a controller in Python.
PRELUDE = f"""\
import os, sys, time
sys.path.insert(0, {str(EXAMPLES / "database")!r})
from kube import Client, Refused
client = Client()
MAPS = "/api/v1/namespaces/default/configmaps"
def names(path=MAPS):
    return [item["metadata"]["name"] for item in client.call("GET", path)["items"]]
def create(name, path=MAPS, **fields):
    try:
        return client.call("POST", path, {{"metadata": {{"name": name}}, **fields}})
    except Refused as error:
        print(error, flush=True)
"""


class LiveTest(CommandTest):
    def setUp(self):
        super().setUp()
        try:
            assets = install()
        except Unavailable as reason:
            self.skipTest(str(reason))
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment = {**os.environ, "KUBEBUILDER_ASSETS": str(assets), "TMPDIR": str(self.temporary),
                            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
                            "PYTHONDONTWRITEBYTECODE": "1"}

    def example(self, name, extra=""):
        """A copy that wastes less time, since its controller never sleeps for long."""
        shutil.copytree((EXAMPLES / name).parent, self.folder, dirs_exist_ok=True)
        return self.write((EXAMPLES / name).read_text() + "patience: 500ms\n" + extra, Path(name).name)

    def controller(self, body):
        return [sys.executable, self.write(PRELUDE + body, "controller.py")]

    def start(self, *arguments, command):
        process = subprocess.Popen([TRAWL, "run", *arguments, "--", *command], cwd=self.folder,
                                   env=self.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE, encoding="utf-8", start_new_session=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def sweep(self, *arguments, command, status):
        process = self.start(*arguments, command=command)
        stdout, stderr = process.communicate(timeout=SWEEP_SECONDS)
        self.assertEqual(process.returncode, status, stdout + stderr)
        self.assertEqual(self.leftovers(), [])
        return subprocess.CompletedProcess(process.args, status, stdout, stderr)

    def sweep_report(self, *arguments, command, status):
        return report_of(self.sweep(*arguments, "--format", "json", command=command, status=status))

    def leftovers(self):
        """Temporary files, and the processes that have this test's folder in their environment."""
        found = list(self.temporary.iterdir())
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if f"TMPDIR={self.temporary}".encode() in (process / "environ").read_bytes():
                    found.append((process / "cmdline").read_bytes())
            except OSError:
                continue
        return found


class SideBySide(unittest.TestSuite):
    def run(self, result, debug=False):
        with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
            for own in pool.map(lambda test: test.run(unittest.TestResult()), self):
                result.testsRun += 1
                for kind in ("errors", "failures", "skipped"):
                    getattr(result, kind).extend(getattr(own, kind))
        return result


def side_by_side(_loader, classes, _pattern):
    """A module's `load_tests`."""
    return SideBySide(test for tests in classes for test in tests)
