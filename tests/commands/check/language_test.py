"""What a model's text gives rise to, where a model that states its own result cannot say it."""
from commands.case import CommandTest

SIMPLIFIED = """\
const lag = 2
module Base() { simplification "nothing is lost" }
module Cache(of: component, live: bool = false) {
  embed Base()
  simplification "nothing is lost"
  static if live {
    simplification "{of} is read live"
  } else {
    simplification "{of} is at most {lag + 1} events late"
  }
}
module Unused() { simplification "never made" }
component Pods { simplification "only in the zones {{1, 2}}" }
component Late = Cache(of: Pods)
component Same = Late
simplification "one \\{namespace}"
invariant anything: true
"""


class LanguageTest(CommandTest):
    def simplifications(self, *flags):
        report = self.report(SIMPLIFIED, *flags, status=0)
        return [(each["component"], each["text"]) for each in report["simplifications"]]

    def test_each_simplification_of_the_model_is_listed_once(self):
        self.assertEqual(self.simplifications(), [
            ("Pods", "only in the zones {1, 2}"),
            ("Late", "nothing is lost"),
            ("Late", "Pods is at most 3 events late"),
            ("", "one {namespace}"),
        ])

    def test_simplifications_follow_the_settings(self):
        self.assertEqual(self.simplifications("-D", "Late.live=true")[2], ("Late", "Pods is read live"))

    def test_an_import_leaves_a_linked_folder_by_its_real_parent(self):
        self.write("const real = true", "elsewhere/common.trawl")
        self.write("const real = false", "common.trawl")
        self.write('import "../common.trawl" { real }\ninvariant found: real', "elsewhere/models/model.trawl")
        (self.folder / "link").symlink_to("elsewhere/models")
        self.trawl("check", "link/model.trawl", status=0)
