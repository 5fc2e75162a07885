"""`trawl new` and `--version`."""
import shlex

from commands.case import CommandTest


class NewTest(CommandTest):
    def test_the_commands_that_it_suggests_work(self):
        advice = self.trawl("new", "models/Ann's db", status=0).stdout
        check, test = (shlex.split(line, comments=True)[1:] for line in advice.splitlines()
                       if line.startswith("  trawl "))
        self.assertEqual(test, ["test", "models/Ann's db.trawl"])
        self.assertIn("no_leak is violated", self.trawl(*check, status=1).stdout)
        tested = self.trawl(*test, status=0).stdout
        self.assertNotIn("warning", tested)
        self.assertRegex(tested, r"Faults: any 1 of [^:]*Operator\.crash")

    def test_the_default_name(self):
        (self.folder / "here").mkdir()
        for arguments, path in ([], "operator.trawl"), (["here"], "here/operator.trawl"):
            self.trawl("new", *arguments, status=0)
            self.assertIn("fn reconcile", (self.folder / path).read_text())

    def test_it_never_overwrites(self):
        self.write("mine", "operator.trawl")
        (self.folder / "link.trawl").symlink_to("absent.trawl")
        for arguments in [], ["operator"], ["link.trawl"]:
            self.assertIn("exists already", self.trawl("new", *arguments, status=2).stderr)
        self.assertEqual((self.folder / "operator.trawl").read_text(), "mine")
        self.assertFalse((self.folder / "absent.trawl").exists())

    def test_version(self):
        self.assertRegex(self.trawl("--version", status=0).stdout, r"\Atrawl \d+\.\d+\.\d+\n\Z")
