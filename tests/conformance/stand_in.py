"""The loop that the stand-ins for kubelets and for a storage driver share."""
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

from conformance.api import CONNECTION_ERRORS, Refused

TICK_SECONDS = 0.05


class StandIn:
    """Does each chore once, after its delay, provided that `chores` has gone on asking for it."""

    def __init__(self, api, stopping):
        self.api = api
        self.stopping = stopping
        self.due = {}

    def chores(self):
        """Yields (key, delay in seconds, function, arguments...) for all that wants doing now."""
        raise NotImplementedError

    def start(self):
        threading.Thread(target=self.loop, daemon=True).start()

    def loop(self):
        with ThreadPoolExecutor(4) as pool:
            while not self.stopping.wait(TICK_SECONDS):
                now = time.monotonic()
                wanted = set()
                for key, delay, *call in self.chores():
                    wanted.add(key)
                    if self.due.setdefault(key, now + delay) <= now:
                        self.due[key] = float("inf")
                        pool.submit(self.attempt, key, *call)
                for key in self.due.copy().keys() - wanted:
                    del self.due[key]

    def attempt(self, key, function, *arguments):
        if self.stopping.is_set():
            return
        try:
            function(*arguments)
        except (Refused, *CONNECTION_ERRORS):
            # Mostly the object has changed or gone, and the next look shows what is left to do.
            self.due[key] = time.monotonic() + 0.2
        except Exception:
            traceback.print_exc()
