#include "live/test/kuttl.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cluster/objects/input.h"
#include "live/objects/documents.h"
#include "live/test/manifests.h"
#include "support/diagnostic.h"

namespace trawl::live {
namespace {

namespace fs = std::filesystem;
using cluster::YamlField;
using StepKind = TestStep::Kind;

/// The files and folders whose names start with a number and a dash, by that number.
std::map<long, std::set<fs::path>> numbered_files(const std::string& folder) {
  constexpr std::size_t most_digits = 9;
  std::map<long, std::set<fs::path>> files;
  std::error_code error;
  for (const fs::path& path : fs::directory_iterator(folder, error)) {
    const std::string name = path.filename();
    const std::size_t digits = name.find_first_not_of("0123456789");
    const bool is_yaml = path.extension() == ".yaml" || path.extension() == ".yml" || !path.has_extension();
    if (digits > 0 && digits <= most_digits && name[digits] == '-' && is_yaml) {
      files[std::stol(name)].insert(path);
    }
  }
  return files;
}

/// By the first word of the name, after any number.
StepKind use_of(const fs::path& path) {
  std::string word = path.filename();
  word.erase(0, word.find_first_not_of("0123456789-"));
  word = word.substr(0, word.find_first_of("-."));
  std::ranges::transform(word, word.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (word == "assert") {
    return StepKind::Assert;
  }
  return word == "errors" ? StepKind::Error : StepKind::Apply;
}

TestStep read_kuttl_command(const YamlField& entry, StepKind kind) {
  expect_only(entry,
              {"command", "script", "namespaced", "ignoreFailure", "background", "timeout", "skipLogOutput"});
  TestStep step{.kind = kind,
                .command = read_command(entry["script"] ? entry["script"] : entry["command"].required()),
                .place = place_of(entry)};
  if (entry["namespaced"].flag() && !entry["script"]) {
    std::string& line = step.command.arguments.back();
    const bool has_one =
        line.find(" -n ") != std::string::npos || line.find(" --namespace") != std::string::npos;
    line = line.substr(0, line.find_last_not_of('\n') + 1) + (has_one ? "" : " --namespace \"$NAMESPACE\"");
  }
  step.command.may_fail = entry["ignoreFailure"].flag();
  if (entry["timeout"].integer(0) > 0) {
    step.timeout = read_duration(entry["timeout"]);
  }
  return step;
}

/// All the files of one number.
class KuttlStep {
 public:
  explicit KuttlStep(Test& test) : test_(test) {}

  void read(const fs::path& file) {
    if (file.filename().string().find(".gotmpl.") != std::string::npos) {
      throw InputError({{}, fmt::format("{} is a template, which Trawl does not render", file.string())});
    }
    test_.files.push_back(file);
    const StepKind use = use_of(file);
    read_each_document(file, [&](const YamlField& document) {
      const std::string group = document.at("apiVersion").scalar();
      const bool is_kuttls = group.starts_with("kuttl.dev/") || group.starts_with("kudo.dev/");
      const std::string kind = is_kuttls ? document.at("kind").scalar() : "";
      if (kind == "TestStep") {
        read_settings(document);
      } else if (kind == "TestAssert") {
        read_assertion(document);
      } else if (kind == "TestFile") {
        expect_only(document, {"apiVersion", "kind", "metadata"});
      } else {
        manifests_[use].push_back(read_manifest(document, use));
      }
    });
  }

  /// In kuttl's order: it deletes and waits for that, runs the commands, applies, and then checks.
  void add_to_test() {
    if (const std::vector<Manifest>& doomed = manifests_[StepKind::Delete]; !doomed.empty()) {
      test_.add({.kind = StepKind::Delete, .manifests = doomed, .place = doomed.front().place});
      test_.add(
          {.kind = StepKind::Error, .manifests = doomed, .place = doomed.front().place, .timeout = timeout_});
    }
    bool joins = false;
    for (const StepKind kind :
         {StepKind::Command, StepKind::Apply, StepKind::Assert, StepKind::AssertCommand, StepKind::Error}) {
      std::vector<TestStep>& steps = commands_[kind];
      if (const std::vector<Manifest>& manifests = manifests_[kind]; !manifests.empty()) {
        steps.push_back({.kind = kind, .manifests = manifests, .place = manifests.front().place});
      }
      for (TestStep& step : steps) {
        step.timeout = step.is_check() && timeout_ ? timeout_ : step.timeout;
        test_.add(std::move(step), std::exchange(joins, true));
      }
    }
  }

 private:
  void read_settings(const YamlField& step) {
    expect_only(step, {"apiVersion", "kind", "metadata", "index", "apply", "assert", "error", "delete",
                       "commands", "unitTest", "timeout"});
    for (const auto& [key, use] :
         {std::pair("apply", StepKind::Apply), {"assert", StepKind::Assert}, {"error", StepKind::Error}}) {
      std::ranges::move(read_manifests_in(step[key], use, test_), std::back_inserter(manifests_[use]));
    }
    std::ranges::transform(step["delete"].items(), std::back_inserter(manifests_[StepKind::Delete]),
                           read_reference);
    read_commands(step, StepKind::Command);
  }

  void read_assertion(const YamlField& assertion) {
    for (const char* key : {"assertAll", "assertAny"}) {
      if (assertion[key]) {
        assertion[key].reject("is in CEL, which Trawl does not evaluate",
                              "assert a part of the object instead");
      }
    }
    expect_only(assertion, {"apiVersion", "kind", "metadata", "timeout", "collectors", "commands"});
    if (assertion["timeout"].integer(0) > 0) {
      timeout_ = read_duration(assertion["timeout"]);
    }
    read_commands(assertion, StepKind::AssertCommand);
  }

  void read_commands(const YamlField& document, StepKind kind) {
    for (const YamlField& entry : document["commands"].items()) {
      commands_[kind].push_back(read_kuttl_command(entry, kind));
    }
  }

  Test& test_;
  std::map<StepKind, std::vector<Manifest>> manifests_;
  std::map<StepKind, std::vector<TestStep>> commands_;
  std::optional<Duration> timeout_;
};

/// A suite lists the folder that the case is in. Its paths are taken to start from its own folder.
void read_suite(const fs::path& file, const fs::path& cases, Test& test) {
  read_each_document(file, [&](const YamlField& suite) {
    const auto holds_the_case = [&](const YamlField& entry) {
      std::error_code is_missing;
      return fs::equivalent(file.parent_path() / entry.scalar(), cases, is_missing);
    };
    if (std::ranges::none_of(suite.at("testDirs").parts(), holds_the_case)) {
      return;
    }
    test.files.push_back(file);
    std::ranges::move(read_manifests_in(suite["crdDir"], StepKind::Apply, test, crd_kind),
                      std::back_inserter(test.crds));
    std::ranges::move(read_manifests_in(suite["manifestDirs"], StepKind::Apply, test),
                      std::back_inserter(test.setup));
    if (suite["timeout"].integer(0) > 0) {
      test.timeout = read_duration(suite["timeout"]);
    }
  });
}

}  // namespace

bool has_numbered_files(const std::string& folder) {
  return !numbered_files(folder).empty();
}

void read_kuttl_case(const std::string& folder, Test& test) {
  const fs::path cases = fs::canonical(folder).parent_path();
  for (fs::path above = cases; above.has_relative_path(); above = above.parent_path()) {
    if (std::error_code error; fs::is_regular_file(above / "kuttl-test.yaml", error)) {
      read_suite(fs::proximate(above / "kuttl-test.yaml"), cases, test);
      break;
    }
  }
  for (const auto& [number, paths] : numbered_files(folder)) {
    KuttlStep step(test);
    for (const cluster::InputFile& file : cluster::input_files({paths.begin(), paths.end()})) {
      step.read(file.path);
    }
    step.add_to_test();
  }
}

}  // namespace trawl::live
