"""A search that is stopped, in whatever way, resumes to the result of one that is not."""
import functools
import resource
import signal
import struct
import subprocess
import time
from pathlib import Path

from commands.case import COUNTER, ENDLESS, LEASE, CommandTest
from support import TIMEOUT_SECONDS, TRAWL, properties_of, report_of

from .models import PROGRESS, TANGLED, WIDE, outcome

FIXTURES = Path(__file__).parent / "fixtures"
SAVE = ("--checkpoint", "run.checkpoint")
RESUME = (*SAVE, "--resume")
JSON = ("--format", "json")
FIXTURE_SETTINGS = ("--keep-going", "-D", "most=4")


def resealed(data):
    """With the CRC-64/XZ at its end made right."""
    crc = ones = 2**64 - 1
    for byte in data[:-8]:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0xC96C5795D7870F42 if crc & 1 else 0)
    return data[:-8] + struct.pack("<Q", crc ^ ones)


class CheckpointTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.file = self.folder / SAVE[1]

    def start(self, model, *flags, **options):
        process = subprocess.Popen([TRAWL, "check", self.write(model), *flags], cwd=self.folder, text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def wait_for_save(self, size):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not self.file.exists() or self.file.stat().st_size < size:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)

    def assert_resumes(self, model, *flags, status):
        resumed = self.check(model, *RESUME, *JSON, *flags, status=status)
        self.assertIn("resumed from", resumed.stderr)
        self.assertEqual(outcome(resumed), outcome(self.check(model, *JSON, *flags, status=status)))

    def assert_refused(self, model, *flags, saying):
        before = self.file.read_bytes() if self.file.exists() else None
        done = self.check(model, *flags, status=2)
        self.assertIn(saying, done.stderr)
        self.assertEqual(done.stdout, "")
        self.assertEqual(self.file.read_bytes() if self.file.exists() else None, before)


class ResumeTest(CheckpointTest):
    def test_after_limits_with_other_threads_and_engines(self):
        self.check(WIDE, *SAVE, "--max-states", "5000", "--threads", "1", "--engine", "interpreter", status=3)
        self.check(WIDE, *RESUME, "--max-states", "150k", "--threads", "3", "--engine", "native", status=3)
        self.assert_resumes(WIDE, "--threads", "2", status=1)

    def test_a_store_that_turns_flat(self):
        model = TANGLED + "progress ends: eventually count[0] == 7"
        self.check(model, *SAVE, "--keep-going", "--max-states", "120k", "--threads", "3", status=3)
        resumed = self.report(model, *RESUME, "--keep-going", status=1)
        self.assertEqual(resumed["states"], 8**6)
        verdicts = {entry["name"]: entry["verdict"] for entry in resumed["properties"]}
        self.assertEqual(verdicts, {"low": "violated", "ends": "holds", "no_errors": "holds"})

    def test_after_kill_9_among_constant_saves(self):
        for size, flags in (20_000, SAVE), (500_000, RESUME):
            process = self.start(WIDE, *flags, "--checkpoint-every", "1ms", "--engine", "interpreter")
            self.wait_for_save(size)
            process.kill()
            process.wait()
        self.assert_resumes(WIDE, status=1)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["model.trawl", SAVE[1]])

    def test_signals_save(self):
        for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
            with self.subTest(number):
                self.file.unlink(missing_ok=True)
                process = self.start(ENDLESS, *SAVE, "--checkpoint-every", "50ms",
                                     preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
                self.wait_for_save(1)
                process.send_signal(number)
                _, errors = process.communicate(timeout=TIMEOUT_SECONDS)
                self.assertEqual(process.returncode, 3)
                saved = errors.split("saved ")[1].split()[0]
                resumed = self.check(ENDLESS, *RESUME, "--max-states", saved, status=3)
                self.assertIn(f"with {saved} states", resumed.stderr)

    def test_nohup_still_hides_a_hang_up(self):
        process = self.start(ENDLESS, *SAVE, "--checkpoint-every", "10ms", "--max-time", "1s",
                             preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        self.wait_for_save(1)
        process.send_signal(signal.SIGHUP)
        self.assertIn("--max-time", process.communicate(timeout=TIMEOUT_SECONDS)[0])

    def test_limits_of_time_and_memory_save(self):
        for limit in ("--max-time", "100ms"), ("--max-memory", "6M"):
            with self.subTest(limit):
                self.file.unlink(missing_ok=True)
                self.assertIn("saved", self.check(ENDLESS, *SAVE, *limit, status=3).stderr)
                self.assertIn("resumed", self.check(ENDLESS, *RESUME, "--max-states", "1", status=3).stderr)

    def test_a_stop_while_reading_leaves_the_file(self):
        self.check(WIDE, *SAVE, "--max-states", "100k", status=3)
        before = self.file.read_bytes()
        self.assertIn("unchanged", self.check(WIDE, *RESUME, "--max-memory", "1M", status=3).stderr)
        self.assertEqual(self.file.read_bytes(), before)

    def test_progress_is_decided_after_resuming(self):
        model = PROGRESS + "action back when n == 8 { n = 0 }"
        self.check(model, *SAVE, "--max-states", "5", status=3)
        self.assert_resumes(model, status=1)

    def test_a_full_disk_leaves_the_last_good_file(self):
        self.check(WIDE, *SAVE, "--max-states", "2000", status=3)
        before = self.file.read_bytes()
        little_room = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (len(before), len(before)))
        process = self.start(WIDE, *RESUME, "--max-states", "50k", preexec_fn=little_room)
        report, errors = process.communicate(timeout=TIMEOUT_SECONDS)
        self.assertEqual(process.returncode, 2)
        self.assertIn("incomplete", report)
        self.assertIn("cannot save a checkpoint", errors)
        self.assertEqual(self.file.read_bytes(), before)
        self.assertEqual(list(self.folder.glob("*.partial")), [])

    def test_failed_saves_do_not_end_the_search(self):
        no_room = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (0, 0))
        process = self.start(COUNTER, *SAVE, "--checkpoint-every", "0.000001ms", preexec_fn=no_room)
        self.assertIn("cannot save a checkpoint", process.communicate(timeout=TIMEOUT_SECONDS)[1])
        self.assertEqual(process.returncode, 0)


class ReleasesTest(CheckpointTest):
    model = (FIXTURES / "format_1.trawl").read_text()

    def assert_right_result(self):
        done = self.check(self.model, *RESUME, *FIXTURE_SETTINGS, *JSON, status=1)
        report = report_of(done)
        self.assertEqual((report["states"], report["depth"]), (35, 12))
        properties = properties_of(report)
        self.assertEqual([len(properties[name]["trace"]["steps"]) for name in ("early", "late")], [2, 12])
        self.assertEqual(properties["begun"]["verdict"], "holds")
        return done.stderr

    def test_every_format_opens(self):
        for version in 1, 2:
            with self.subTest(version):
                self.file.write_bytes((FIXTURES / f"format_{version}.checkpoint").read_bytes())
                self.assert_right_result()

    def test_the_first_release_compiled_faults_and_the_library_differently(self):
        for name in "faults", "library":
            with self.subTest(name):
                model = (FIXTURES / f"{name}.trawl").read_text(encoding="utf-8")
                saved = (FIXTURES / f"{name}.checkpoint").read_bytes()
                self.file.write_bytes(saved)
                done = self.check(model, *RESUME, *JSON, status=1)
                self.assertIn("the search starts again", done.stderr)
                self.assertIn(saved, [path.read_bytes() for path in self.folder.glob("*.old")])
                self.assertEqual(report_of(done)["properties"], self.report(model, status=1)["properties"])

    def test_states_with_another_meaning_are_kept_but_not_used(self):
        self.check(self.model, *SAVE, *FIXTURE_SETTINGS, "--max-states", "20", status=1)
        data = self.file.read_bytes()
        code_fingerprint = data.index(b"--keep-going") + len(b"--keep-going")
        for offset in code_fingerprint, code_fingerprint + 8:
            with self.subTest(offset):
                other = resealed(data[:offset] + bytes(8) + data[offset + 8:])
                self.file.write_bytes(other)
                self.assertIn("the search starts again", self.assert_right_result())
                self.assertIn(other, [path.read_bytes() for path in self.folder.glob("*.old")])


class RefusalTest(CheckpointTest):
    def test_damaged_and_newer_files(self):
        self.check(WIDE, *SAVE, "--max-states", "100", status=3)
        data = self.file.read_bytes()
        for contents, reason in [
            (b"", "empty"),
            (b"apiVersion: v1\n", "not a checkpoint"),
            (data[:len(data) // 2], "damaged"),
            (data[:-20] + bytes([data[-20] ^ 1]) + data[-19:], "checksum"),
            (data + b"\n", "damaged"),
            (resealed(data[:8] + b"\3" + data[9:]), "newer Trawl"),
        ]:
            with self.subTest(reason):
                self.file.write_bytes(contents)
                self.assert_refused(WIDE, *RESUME, saying=reason)

    def test_another_model_or_other_settings(self):
        self.check(WIDE, *SAVE, "--max-states", "100", status=3)
        self.assert_refused(WIDE.replace("< 40", "< 41"), *RESUME, saying="another model")
        for flags in ["-D top=6", "--symmetry off", "--property low", "--keep-going", "--allow-cuts"]:
            with self.subTest(flags):
                self.assert_refused(WIDE, *RESUME, *flags.split(), saying=f"this run has '{flags}'")

    def test_forgetting_to_resume(self):
        self.check(WIDE, *SAVE, "--max-states", "100", status=3)
        for model in WIDE, COUNTER:
            self.assert_refused(model, *SAVE, saying="add --resume; to start again, remove it")

    def test_a_changed_import(self):
        model = 'import "part.trawl" { spare }\n' + COUNTER
        self.write("const spare = 1\n", "part.trawl")
        self.check(model, *SAVE, "--max-states", "2", status=3)
        self.write("const spare = 2\n", "part.trawl")
        self.assert_refused(model, *RESUME, saying="has changed")

    def test_bad_usage(self):
        self.assert_refused(COUNTER, "--resume", saying="needs --checkpoint")
        self.assert_refused(COUNTER, *RESUME, saying="No such file")
        self.assert_refused(COUNTER, "--checkpoint", "nowhere/run", saying="cannot save")
        self.assert_refused(COUNTER, "--checkpoint", ".", saying="not a file")
        self.assert_refused(COUNTER, "--checkpoint", "model.trawl", saying="not a checkpoint")
        self.assert_refused(COUNTER, "--checkpoint", "out.json", "--trace", "out.json", saying="both name")

    def test_what_is_not_covered(self):
        self.assert_refused(LEASE, *SAVE, saying="symbolic values")
        self.assert_refused(COUNTER, *SAVE, "--por", "always", saying="does not cover --por always")
        timed = PROGRESS + "progress soon: n == 1 leadsto n == 2 within 3"
        self.assert_refused(timed, *SAVE, saying="timed property 'soon'")
