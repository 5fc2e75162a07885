// A model with its settings applied, lowered to guarded transitions over a packed state.
// It is all that the engines see, and it is immutable, so threads share it freely.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/base/bits.h"
#include "model/ir/code.h"
#include "model/ir/note.h"
#include "model/types/type.h"
#include "support/source.h"

namespace trawl::ir {

using model::Bits;
using model::Type;
using model::Word;

using InstanceId = std::uint32_t;
using Arguments = std::vector<std::int64_t>;

/// Countable parameters. Their bindings are numbered in order, the last parameter varying fastest.
struct Parameters {
  std::vector<std::string> names;
  std::vector<const Type*> types;

  [[nodiscard]] std::size_t binding_count() const;
  [[nodiscard]] Arguments binding(std::size_t number) const;
  [[nodiscard]] std::size_t number_of(std::span<const std::int64_t> arguments) const;
};

enum class VariableRole : std::uint8_t {
  Declared,
  /// The faults left.
  Budget,
  /// An action's unfinished instances: arrays, one level for each parameter, of a struct. Its first field
  /// is 0 when idle, else 1 + an index into `Action::pauses`; the others are live locals, and zero otherwise.
  /// The timer that an action sleeps on is a frame too: the same arrays, of a timer.
  Frame,
  /// Belongs to the observer of a timed property, not to the model.
  Monitor,
};

/// The variables cover the whole state. Renaming identities means renaming them in each, by its type.
struct Variable {
  std::string name;
  /// The component that it belongs to, if any.
  std::string component;
  /// Whether the outermost array of `type` is over the component's instances.
  bool per_instance = false;
  VariableRole role = VariableRole::Declared;
  const Type* type = nullptr;
  std::size_t offset = 0;
  Span span;
  /// Whether traces show its changes.
  bool is_shown = true;
  /// For a cache: the position of the variable that it is a copy of. Each instance has a copy of that type.
  std::optional<std::size_t> mirrors;
};

struct SymmetricType {
  const Type* type = nullptr;
  /// A loop whose order could matter. If there is one, this type's identities must not be permuted.
  std::optional<Span> ordered_by;
};

enum class ActionRole : std::uint8_t {
  Declared,
  /// One unit of time. It is the last action, strong, and exists only under Time::Ticks. Its guard is "a
  /// timer runs"; the engine must also hold it back while an urgent instance is ready.
  Clock,
  /// A step of the observer of a timed property. Engines treat it as any other; traces leave it out.
  Monitor,
  /// A strong copy of an action, cut down to the paths on which a `fair choose` picks its last parameter.
  /// Engines treat it as any other; traces show it as the original.
  FairOutcome,
  /// An urgent copy of an action, for the states in which its `urgent when` holds. It shares the original's
  /// frames, and traces show it as the original.
  Urgency,
};

/// A step of an instance is `guard` on its arguments and then, if that ends Done, each path of `body`.
struct Action {
  std::string name;
  std::string component;
  /// Whether the first parameter is the component's index.
  bool per_instance = false;
  ActionRole role = ActionRole::Declared;
  bool is_strong = false;
  bool is_optional = false;
  /// Only with `is_optional`: it need not even go on from a pause, so each of its steps counts as a start.
  bool is_user = false;
  bool is_urgent = false;
  /// Its starts do not keep the model from being at rest.
  bool is_periodic = false;
  /// Only for showing: its steps are plumbing, which a page may fold away.
  bool is_routine = false;
  Parameters parameters;
  /// Its instances are this and the following ones, in the order of their bindings.
  InstanceId first_instance = 0;
  /// Changes nothing and chooses nothing. It drops, fails or is Done; for an unfinished instance, Done.
  FunctionId guard = 0;
  FunctionId body = 0;
  /// Binding `n` is unfinished when the `pause_bits` bits at `frame_offset + n * frame_bits` are not 0.
  /// `pause_bits` is 0 for an action that never yields.
  std::size_t frame_offset = 0;
  std::size_t frame_bits = 0;
  std::size_t pause_bits = 0;
  std::vector<Span> pauses;
  /// Whether it pauses inside a `while` loop.
  bool may_never_finish = false;
  Span span;
  /// If `span` is in the library: the user's declaration that brought it in.
  Span origin;

  /// "Manager.create".
  [[nodiscard]] std::string full_name() const;
};

enum class PropertyKind : std::uint8_t {
  Invariant,
  Reachable,
  Step,
  Final,
  Progress,
  ComesToRest,
  NoTimelock
};
enum class ProgressForm : std::uint8_t { Eventually, AlwaysEventually, EventuallyAlways, LeadsTo, Stops };

/// Its functions take a binding of `parameters`, change nothing and choose nothing. They return 0 or 1, or
/// fail.
struct Property {
  std::string name;
  std::string description;
  PropertyKind kind = PropertyKind::Invariant;
  ProgressForm form = ProgressForm::Eventually;
  Parameters parameters;
  /// For `leadsto`, its right side.
  FunctionId condition = 0;
  /// The left side of `leadsto`.
  std::optional<FunctionId> trigger;
  /// Narrates the values that decide `condition`.
  FunctionId explanation = 0;
  /// `leadsto … within` or a rate: it also needs a search of its own, with its observer compiled in.
  bool needs_monitor = false;
  /// A rate is an invariant that only its observer can break.
  bool is_rate = false;
  Span span;
  /// If `span` is in the library: the user's declaration that brought it in.
  Span origin;
  /// For `stops`, whose condition is false: the steps that must come to an end are those with this mark,
  /// by the actions of the component `actor` and of its members, or by any if that is empty.
  Marks mark = 0;
  std::string actor;
  /// The components that are indexed by the instances of `actor`, and whose actions count as its own.
  std::vector<std::string> helpers;

  /// A built-in property has no `condition` or other functions: the engines know what it means.
  [[nodiscard]] bool is_built_in() const { return kind > PropertyKind::Progress; }
  [[nodiscard]] bool is_stops() const { return form == ProgressForm::Stops; }
  [[nodiscard]] bool is_about(const Action& action) const;
  [[nodiscard]] bool must_stop(const Action& action, Marks marks) const;
};

enum class SiteKind : std::uint8_t { Drop, Cut, Error };

/// A place where a path can end early.
struct Site {
  SiteKind kind = SiteKind::Drop;
  Span span;
  /// Why. For a cut it is the reason that `allow cut` matches.
  std::string text;
  /// If set, the offending value, of this type, goes before `text`.
  const Type* value_type = nullptr;
  /// For a cut: whether the model or the command line allows it.
  bool allowed = false;

  [[nodiscard]] std::string describe(std::int64_t value) const;
};

/// Something that must happen in some run, or else a pass is vacuous: the left side of an `implies` or
/// `leadsto` in a property, or a fault.
struct Premise {
  std::size_t property = 0;
  Span span;
  /// Set instead of `property` for a fault with a budget. It holds once a path that injects it ends Done.
  std::optional<std::size_t> fault;
};

/// A symbolic value that no setting has fixed.
struct Unknown {
  std::string name;
  std::int64_t lo = 0;
  std::int64_t hi = 0;
};

/// Returns 0 or 1 and reads no state. Those that need no unknown were checked while compiling.
struct Assumption {
  FunctionId condition = 0;
  Span span;
};

enum class Time : std::uint8_t {
  /// There are no timers.
  None,
  /// Timers hold the units left, and a Clock action lowers them.
  Ticks,
  /// Timers hold only their status; the units left, and the passing of time, are the engine's.
  Constraints,
};

struct Instance {
  std::uint32_t action = 0;
  Arguments arguments;
};

struct Program {
  SourcePtr source;
  /// The other sources that spans point into.
  std::vector<SourcePtr> imports;
  std::shared_ptr<const model::TypeTable> types;

  std::size_t state_bits = 0;
  std::vector<Variable> variables;
  std::vector<SymmetricType> symmetric_types;
  /// The state after the initialisers. Bits past `state_bits` are zero, here and in every state.
  Bits blank_state;
  /// Each path of it from `blank_state` that ends Done gives an initial state.
  FunctionId init = 0;
  Span init_span;

  /// A function calls only those before it.
  std::vector<Function> functions;
  Bits constants;
  std::size_t scratch_bits = 0;

  std::vector<Action> actions;
  std::vector<Instance> instances;
  /// Only those that were asked for. `no_errors` is implied.
  std::vector<Property> properties;
  /// `comes_to_rest` and `no_timelock`, which keep the other properties from holding vacuously.
  std::vector<Property> built_ins;
  std::vector<Site> sites;
  std::vector<Note> notes;
  std::vector<DeclaredNote> declared_notes;
  std::vector<Premise> premises;
  std::vector<std::string> faults;

  Time time = Time::None;
  /// The offset of every timer in the state, ascending. Each is `types->timer()->bits` wide.
  std::vector<std::size_t> timers;
  std::vector<Unknown> unknowns;
  std::vector<Assumption> assumptions;

  [[nodiscard]] std::size_t state_words() const { return model::words_for(state_bits); }
  [[nodiscard]] bool needs_constraints() const { return time == Time::Constraints || !unknowns.empty(); }
  [[nodiscard]] const Action& action_of(InstanceId instance) const;
  /// 0 when the instance is idle in `state`, else 1 + an index into its action's `pauses`.
  [[nodiscard]] std::size_t pause_of(InstanceId instance, const Word* state) const;
  /// Whether a step of `instance` from `state` would start an optional action.
  [[nodiscard]] bool starts_optional(InstanceId instance, const Word* state) const {
    const Action& action = action_of(instance);
    return action.is_optional && (action.is_user || pause_of(instance, state) == 0);
  }
  [[nodiscard]] bool any_timer_runs(const Word* state) const;
};

}  // namespace trawl::ir
