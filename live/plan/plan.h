// What is to go wrong in one run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace trawl::live {

/// In the order in which a sweep tries them.
enum class FaultKind : std::uint8_t {
  Fail,
  LostReply,
  LostReplyHeld,
  LateWrite,
  Kill,
  VeryLateWrite,
  OlderList,
  Deposed,
  Rival,
};

struct FaultDescription {
  FaultKind kind;
  /// Public: tests, flags, plans and reports have it.
  std::string name;
  /// Of the write, as in "it fails".
  std::string words;
  bool is_default = false;
};

const std::vector<FaultDescription>& fault_descriptions();
const FaultDescription& describe(FaultKind kind);
std::optional<FaultKind> fault_named(const std::string& name);
std::vector<std::string> fault_names();

/// Writes come in another order in each run, so one is known by what it is.
struct WriteAddress {
  /// Of the test; 0 while the controller starts.
  int step = 0;
  /// "create", "update", "patch" or "delete".
  std::string verb;
  /// "pods", or "pods/status".
  std::string resource;
  std::string name_space;
  /// A stable name.
  std::string name;
  /// From 1, among the writes that are alike in all the above and that change something.
  int occurrence = 1;

  auto operator<=>(const WriteAddress&) const = default;
  /// "the 2nd update of pods/status web-0, in step 3".
  [[nodiscard]] std::string text() const;
};

struct Fault {
  FaultKind kind = FaultKind::Fail;
  WriteAddress write;
  /// An older list is from just after the action of this step or, for 0, from just before the write.
  int as_of_step = 0;

  auto operator<=>(const Fault&) const = default;
  /// "kill at the create of jobs backup, in step 2".
  [[nodiscard]] std::string text() const;
};

/// One event of a model's trace, which a steered run waits for or brings about.
struct Cue {
  enum class Kind : std::uint8_t {
    /// The copy's next write of the resource waits for this turn.
    Write,
    /// The oldest late write lands.
    Landing,
    Restart,
  };

  Kind kind = Kind::Write;
  /// Of the controller, from 0.
  std::size_t copy = 0;
  std::string verb;
  std::string resource;
  /// The model's name for the object. The first cue that has it decides which real one that is.
  std::string object;
  /// Fail, LostReply, LateWrite or Kill for a write, and OlderList for a restart.
  std::optional<FaultKind> fault;
  /// An older list is from just before the cue with this index.
  std::size_t as_of_cue = 0;
  /// From this cue to the next, these copies get no events of these resources.
  std::set<std::pair<std::size_t, std::string>> withheld;
  /// Its number in the trace.
  std::size_t model_step = 0;

  [[nodiscard]] std::string text() const;
};

/// With neither faults nor cues, nothing goes wrong.
struct Plan {
  /// Each is armed once the one before it has fired.
  std::vector<Fault> faults;
  std::vector<Cue> cues;
  /// The step of the test from which the cues apply.
  int cued_step = 1;

  /// How many copies of the controller run from the start.
  [[nodiscard]] std::size_t copies() const;
  [[nodiscard]] std::string text() const;
};

}  // namespace trawl::live
