"""Runs a command, and takes its wall time and peak memory."""

from __future__ import annotations

import os
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path


class BenchError(Exception):
    """A tool is missing, failed, or gave a result that makes its figures meaningless."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    # Whether the time cap ended it, so that the figures are only lower bounds.
    capped: bool
    status: int
    output: str
    errors: str
    # On all threads together. Unlike `seconds`, it changes little when the machine is busy.
    user_seconds: float = 0.0


def measure(command: list[str], folder: Path, time_cap: float) -> Measurement:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        try:
            process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=errors)
        except OSError as error:
            raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
        timer = threading.Timer(time_cap, process.kill)
        timer.start()
        try:
            # Unlike getrusage, this reports on the one process.
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
        finally:
            timer.cancel()
            process.kill()
        output.seek(0)
        errors.seek(0)
        capped = process.returncode < 0 and seconds >= time_cap
        peak_bytes = usage.ru_maxrss * 1024
        return Measurement(seconds, peak_bytes, capped, process.returncode, output.read(), errors.read(),
                           usage.ru_utime)
