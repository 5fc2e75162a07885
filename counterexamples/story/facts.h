// What happens in each step of a run, in the terms of Kubernetes. Stories are worded from these facts alone,
// whether they come from a model or from a real cluster.
//
// Steps are numbered from 1 here, as readers see them, and 0 is the start.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "counterexamples/narrate/trace.h"

namespace trawl::counterexamples {

/// One running copy of a program. Its controllers and caches crash together.
struct ProcessName {
  /// The model's component, as in "Operator". Empty for what is no `Process`.
  std::string component;
  /// From 0.
  std::size_t replica = 0;

  bool operator==(const ProcessName&) const = default;
};

struct Actor {
  /// "scheduler", "Operator-2" or, for an action outside any component, that action's name. Empty for time.
  std::string name;
  ProcessName process;
  /// Whether the name is an action's.
  bool is_action = false;
};

struct ObjectName {
  /// The model's component, as in "Kube.Pods". Empty for a plain variable.
  std::string kind;
  /// The model's name for it, as in "Pod1" or "0". Empty for a whole kind, and for a name yet to be
  /// generated.
  std::string key;
  /// What readers call it: "pod-1", or "Pods" for the whole kind. Objects that have one name in turn are
  /// "db-0#1" and "db-0#2".
  std::string text;
  /// Whether the kind lives outside the cluster.
  bool is_external = false;
};

enum class Verb : std::uint8_t {
  /// Only `words`.
  Say,
  /// A reconcile of the object begins.
  Begin,
  Crash,
  /// A cache hears of the object or, if there is none, lists the kind.
  Hear,
  Get,
  List,
  // The writes.
  Create,
  Update,
  UpdateStatus,
  Patch,
  PatchStatus,
  Apply,
  ApplyStatus,
  Bind,
  Evict,
  Delete,
};

constexpr bool is_write(Verb verb) {
  return verb >= Verb::Create;
}

/// How a read or a write reaches its object.
enum class Route : std::uint8_t {
  /// Within the step, as the writes of users do.
  Direct,
  Request,
  Cache,
  /// A request that arrives after its sender has given up on it.
  Late,
};

/// What the server makes of a call.
enum class Effect : std::uint8_t {
  Done,
  /// A write that is accepted and changes nothing.
  Unchanged,
  /// A write after which the object is gone. A delete that is only `Done` has marked it.
  Removed,
  /// With an `error`, which is NotFound for a read that finds nothing.
  Refused,
  /// It never arrives.
  Dropped,
  /// It is still on its way when its sender gives up.
  Delayed,
};

struct Fact {
  Verb verb = Verb::Say;
  ObjectName object;
  Route route = Route::Direct;
  Effect effect = Effect::Done;
  /// The server has acted, but the client takes the call to have failed.
  bool is_reply_lost = false;
  std::string error;
  /// The fault that brings it about, as in "Kube.Pods.lost_reply".
  std::string fault;
  /// What a write changes in an object that it finds there.
  std::vector<Change> changes;
  /// What a new object holds, what a read finds that the reader goes by, or what holds a deletion up.
  std::vector<NamedValue> fields;
  /// For Say and Crash. Any other fact that has words is told by them.
  std::string words;
  /// In the user's own files, or nowhere.
  SourceLine place;
  /// Plumbing, which a story folds away.
  bool is_routine = false;
  /// Whether its words say why the actor does what it does next.
  bool is_reason = false;
  /// Whether the property has been seen to break without its fault too.
  bool is_fault_needless = false;
  /// For a crash: the writes that were about to be sent.
  std::vector<Fact> abandoned;
};

struct Discrepancy {
  /// A value differs; or the object is not seen, is seen though it is gone, or has a successor of its name.
  enum class Form : std::uint8_t { Value, Missing, Gone, Replaced };

  /// Empty for the value as a whole. An object as a whole is "present" or "absent".
  std::string field;
  std::string seen;
  std::string truth;
  Form form = Form::Value;
};

/// A read that was out of date when it was made, or by the time that its reader acted.
struct OutdatedRead {
  enum class Source : std::uint8_t {
    Cache,
    /// A server that answers from the past.
    Server,
    /// It was true when it was read.
    Overtaken,
  };
  /// What comes of it, from the least to the most. It is found by running the reader alone on the truth, so
  /// it says nothing of whether the property would then hold.
  enum class Bearing : std::uint8_t {
    /// The reader would do the same.
    None,
    /// The server refuses the write that follows.
    Refusal,
    /// The reader leaves something undone.
    Omission,
    /// The reader could not be run on the truth.
    Unknown,
    /// The reader changes something that it would have left, or changes it otherwise.
    Action,
  };

  ObjectName object;
  Source source = Source::Cache;
  Bearing bearing = Bearing::Unknown;
  /// The fields that the reader goes by or, if that is not known, all that differ. Versions are left out.
  std::vector<Discrepancy> discrepancies;
  /// The step whose write it misses.
  std::size_t changed_in = 0;
  /// The step in which the reader acts on it, or is refused.
  std::optional<std::size_t> acted_in;
  /// In a recorded state: the offset of the cell that was read, if a variable holds it.
  std::optional<std::size_t> cell;
};

/// A write of which a cache has yet to hear.
struct UndeliveredEvent {
  ObjectName object;
  std::size_t written_in = 0;
};

struct StepFacts {
  Actor actor;
  /// The step that began the reconcile, or other action, of which this one is a part.
  std::size_t begun_in = 0;
  /// If the step begins an action of the user's own: "scale(2)".
  std::string action;
  /// In the user's own files, or nowhere.
  SourceLine place;
  /// In order.
  std::vector<Fact> facts;
  /// To the user's own variables.
  std::vector<Change> changes;
  std::vector<OutdatedRead> outdated_reads;
  /// What the caches of the actor's process lack when the step begins, the oldest first.
  std::vector<UndeliveredEvent> undelivered;
  /// Whether its action is plumbing.
  bool is_routine = false;
};

/// An object, or a variable, with the fields that are worth showing. A lone value has a field with no name.
struct Portrait {
  ObjectName object;
  bool is_absent = false;
  std::vector<NamedValue> fields;
};

struct RunFacts {
  /// The property's parameters.
  std::vector<NamedValue> binding;
  std::vector<Portrait> start;
  std::vector<std::string> start_notes;
  /// One for each of the trace's steps, so step `n` is at `n - 1`.
  std::vector<StepFacts> steps;
  /// The values of the user's own expressions that decide the property.
  std::vector<std::string> evidence;
  /// What decides the property, where it is false.
  std::vector<Portrait> end;
  /// The last step that changed any of that.
  std::optional<std::size_t> deciding_step;
  /// For each part of the end, the last step that changed it.
  std::set<std::size_t> contributing_steps;
  /// The steps that a rate counts.
  std::vector<std::size_t> counted_steps;
};

/// The trace's own `facts` if it has them; else those of its recorded run; else just its words. This runs
/// parts of the model again, so keep the result.
RunFacts facts_of(const Trace& trace);

}  // namespace trawl::counterexamples
