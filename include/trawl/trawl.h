// Trawl's C++ API: load a model, check it, and read the trace. It needs C++17.
//
// This is the only public header. Later releases may add functions, and fields at the end of a struct.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace trawl {

/// Such as "0.1.0".
std::string version();

/// A model or a setting is wrong, or a file cannot be read. `what()` is the text that the program prints.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What to change about a model as it is loaded.
struct Settings {
  /// Empty for none.
  std::string variant;
  /// Constants, fault budgets and symbolic values, as with -D. They win over the variant.
  std::map<std::string, std::string> definitions;
  /// The properties to check, besides `no_errors`; all of them when empty.
  std::vector<std::string> properties;
  /// Lets properties hold within bounds when paths are cut.
  bool allow_cuts = false;
  /// As --faults: this many faults in all, of any kind. A budget in `definitions` still limits its kind.
  std::optional<std::uint32_t> faults{};
};

/// How to search. Past a limit, what is undecided is `Verdict::Unknown`.
struct Options {
  /// Decide every property, rather than stop at the first violation.
  bool keep_going = false;
  /// 0 is one for each core.
  unsigned threads = 0;
  std::optional<std::uint64_t> max_states;
  /// In bytes; by default 80% of what there is.
  std::optional<std::uint64_t> max_memory;
  std::optional<std::chrono::milliseconds> max_time;
  /// Another thread may set this to end the search. It must outlive the call.
  const std::atomic<bool>* stop = nullptr;
};

enum class Verdict : std::uint8_t { Unknown, Holds, Violated };

/// Values are written as in a model.
struct Change {
  /// Such as "pods[Pod1].phase".
  std::string name;
  std::string before;
  std::string after;
};

struct Step {
  /// Such as "Manager.create"; "time" when time passes.
  std::string action;
  /// With its component's index and its arguments.
  std::string instance;
  /// The units of time that pass; 0 for any other step.
  std::int64_t units = 0;
  std::string file;
  std::size_t line = 0;
  std::vector<std::string> notes;
  std::vector<std::string> faults;
  std::vector<Change> changes;
};

/// A counterexample, which has been replayed.
struct Trace {
  /// The symbolic values.
  std::map<std::string, std::int64_t> values;
  /// The parameters of the property.
  std::map<std::string, std::string> binding;
  /// What is not at its default at the start.
  std::map<std::string, std::string> initial;
  std::vector<Step> steps;
  /// For a run that never ends: the first step that repeats, or `steps.size()` if it stands still.
  std::optional<std::size_t> loop_start;
  /// The whole story, for people. Its wording may change.
  std::string text;
};

struct Property {
  std::string name;
  std::string description;
  Verdict verdict = Verdict::Unknown;
  /// Whether the verdict rests on a cut that was allowed.
  bool within_bounds = false;
  /// Why it is unknown, or what has no witness; for people.
  std::string reason;
  /// A `reachable` that is violated has none.
  std::optional<Trace> trace;
};

struct Result {
  /// Holds only if every property does.
  Verdict verdict = Verdict::Unknown;
  std::uint64_t states = 0;
  std::uint64_t depth = 0;
  /// In the model's order, with `no_errors` last.
  std::vector<Property> properties;
  /// What kept the search from covering everything, and what could make a pass hollow; for people.
  std::vector<std::string> incomplete_because;
  std::vector<std::string> warnings;
  /// What the model says that it leaves out, in its own words, each after its component if it has one.
  std::vector<std::string> simplifications{};
  /// The names of the properties that the model waives, and that were not checked.
  std::vector<std::string> waived{};
  /// The budget of each fault that the verdicts cover: none that is 0, or that no run injects.
  std::map<std::string, std::int64_t> faults{};
  /// The most faults in one run, if they share a total.
  std::optional<std::int64_t> faults_in_all{};

  /// Throws std::out_of_range if no property of that name was checked.
  [[nodiscard]] const Property& property(const std::string& name) const;
};

/// A model that has compiled. It never changes, even if its files do, and copies are cheap.
class Model {
 public:
  /// Throws Error.
  static Model load(const std::string& path, const Settings& settings = {});
  /// The same from text. Messages call it `path`, and its imports are relative to that.
  static Model parse(const std::string& text, const std::string& path, const Settings& settings = {});

  /// The names of the variants that it declares.
  [[nodiscard]] std::vector<std::string> variants() const;
  /// Throws Error for what only a search finds wrong, such as a model with no initial state, and for a model
  /// with nothing to check.
  [[nodiscard]] Result check(const Options& options = {}) const;

 private:
  struct Compiled;

  explicit Model(std::shared_ptr<const Compiled> compiled);

  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace trawl
