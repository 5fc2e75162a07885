// A counterexample as people read it: replayed, named, and free of any reference to the program.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace trawl::counterexamples {

struct Recording;
struct RunFacts;

struct SourceLine {
  std::string file;
  std::size_t line = 0;
  /// The source line, trimmed.
  std::string text;
};

struct NamedValue {
  std::string name;
  std::string value;
};

struct Change {
  std::string name;
  std::string before;
  std::string after;
};

struct Step {
  /// "Manager.create", or "time".
  std::string action;
  /// Who acted: "Manager[ManagerId1].create(Pod2)".
  std::string instance;
  /// Not 0 exactly when time passes.
  std::int64_t units = 0;
  /// The units that have passed when the step is over.
  std::int64_t clock = 0;
  /// Whether it goes on from a `yield`, which is then its place.
  bool resumes = false;
  SourceLine place;
  std::vector<std::string> notes;
  std::vector<std::string> faults;
  std::vector<Change> changes;
};

/// Why an instance cannot run in the state where a run is stuck.
struct Waiting {
  std::string instance;
  std::string reason;
  SourceLine place;
  /// Whether the reason is in the library's own terms.
  bool is_plumbing = false;
};

/// What the run breaks.
struct TraceFailure {
  std::string summary;
  SourceLine place;
  /// The values that decide it, each as a short sentence.
  std::vector<std::string> evidence;
  /// False for a run that breaks nothing, and so has no cause.
  bool is_violation = true;
  /// Whether the property has a description, which makes its source needless.
  bool is_described = false;
};

struct Trace {
  /// The symbolic values.
  std::vector<std::pair<std::string, std::int64_t>> values;
  /// The binding of the property's parameters.
  std::vector<NamedValue> binding;
  /// What is not at its default in the initial state.
  std::vector<NamedValue> initial;
  std::vector<std::string> initial_notes;
  std::vector<Step> steps;
  /// The index of the first step that repeats for ever, or `steps.size()` if the run stands still.
  std::optional<std::size_t> loop_start;
  TraceFailure failure;
  std::vector<Waiting> waiting;
  /// What else helps to understand a run that never ends.
  std::vector<std::string> remarks;
  /// Whether its story is to have the routine steps too.
  bool is_unabridged = false;
  /// The states themselves, for the formats that show more than changes. It has its own copy of the program.
  std::shared_ptr<const Recording> recording;
  /// For a run that is not a model's, and so has no recording: what its story is told from.
  std::shared_ptr<const RunFacts> facts;
};

/// What a trace is a counterexample to.
struct TraceSubject {
  std::string model;
  std::optional<std::string> variant;
  std::string property;
  std::string description;
  /// False for what is left of a counterexample that was replayed on a fixed model.
  bool is_violated = true;
  /// For a finding in manifests: "error" or "warning", the line of YAML, what goes under the heading, and the
  /// fix.
  std::string severity;
  SourceLine blamed;
  std::vector<std::string> details;
  std::string fix;
};

}  // namespace trawl::counterexamples
