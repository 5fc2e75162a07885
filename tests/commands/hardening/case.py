"""The base of the tests that run the program under caps on what it may use."""
import os
import resource
import subprocess

from commands.case import CommandTest
from support import TIMEOUT_SECONDS, TRAWL

MIB = 1 << 20
# AddressSanitizer reserves terabytes of addresses, and takes several times as long.
SANITIZED = "TRAWL_SANITIZED" in os.environ


class CappedTest(CommandTest):
    def capped(self, *arguments, memory=1024 * MIB, seconds=15, file_bytes=None, stdout=subprocess.PIPE,
               given=""):
        """`seconds` is processor time, which a busy machine does not stretch."""
        caps = {} if SANITIZED else {resource.RLIMIT_AS: memory, resource.RLIMIT_CPU: seconds}
        if file_bytes is not None:
            caps[resource.RLIMIT_FSIZE] = file_bytes

        def set_caps():
            for kind, most in {resource.RLIMIT_CORE: 0, **caps}.items():
                resource.setrlimit(kind, (most, most))

        return subprocess.run([TRAWL, *arguments], cwd=self.folder, input=given, stdout=stdout,
                              stderr=subprocess.PIPE, encoding="utf-8", errors="replace",
                              preexec_fn=set_caps, timeout=TIMEOUT_SECONDS)

    def assert_ends(self, done, status, saying):
        said = (done.stdout or "") + done.stderr
        self.assertEqual(done.returncode, status, said[:2000])
        self.assertRegex(said, saying)

    def sparse(self, name, size):
        """A file of zeros that takes no room."""
        with open(self.folder / name, "wb") as file:
            file.truncate(size)
        return name
