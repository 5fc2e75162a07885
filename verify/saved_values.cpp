#include "verify/saved_values.h"

#include <fmt/format.h>

#include <algorithm>

#include "checker/symbolic/assignments.h"
#include "checker/symbolic/values/term.h"
#include "model/interpreter/interpreter.h"
#include "support/diagnostic.h"

namespace trawl::verify {
namespace {

constexpr std::size_t most_tried_assignments = 1024;
constexpr std::size_t sampled_assignments = 64;

using Known = std::vector<std::optional<std::int64_t>>;

/// Answers for the unknowns that have a value, and remembers whether any other was asked about.
class KnownValues : public model::Host {
 public:
  explicit KnownValues(const Known& known) : known_(known) {}

  bool decide(model::LinearForm form) override {
    checker::symbolic::Wide sum = form.front();
    for (std::size_t unknown = 0; unknown + 1 < form.size(); ++unknown) {
      is_open = is_open || (form[unknown + 1] != 0 && !known_[unknown]);
      sum += checker::symbolic::Wide{form[unknown + 1]} * known_[unknown].value_or(0);
    }
    return sum >= 0;
  }

  model::TimerStart start_timer(std::size_t, model::LinearForm, model::LinearForm) override {
    throw std::logic_error("an assumption starts a timer");
  }

  bool is_open = false;

 private:
  const Known& known_;
};

const ir::Assumption* broken_assumption(const ir::Program& program, const Known& known) {
  model::Interpreter interpreter(program);
  for (const ir::Assumption& assumption : program.assumptions) {
    KnownValues host(known);
    interpreter.set_host(&host);
    const model::Outcome outcome = interpreter.evaluate(assumption.condition, {}, program.blank_state.data());
    if (!host.is_open && outcome.end == model::End::Done && outcome.value == 0) {
      return &assumption;
    }
  }
  return nullptr;
}

/// `program` has its known unknowns narrowed to their values.
void complete(const ir::Program& program, SavedValues& values) try {
  auto assignments = checker::symbolic::list_assignments(program, most_tried_assignments);
  values.is_complete = assignments.has_value();
  values.assignments = assignments ? std::move(*assignments)
                                   : checker::symbolic::random_assignments(program, 0, sampled_assignments);
} catch (const checker::symbolic::Undecidable&) {
  values.is_complete = false;
} catch (const InputError&) {
  values.obstacle = "the assumptions rule out its symbolic values";
}

}  // namespace

SavedValues values_for(const counterexamples::SavedTrace& saved, const model::Model& model) {
  const auto saved_value = [&](const std::string& name) {
    const auto found = std::ranges::find(saved.values, name, &std::pair<std::string, std::int64_t>::first);
    return found == saved.values.end() ? std::nullopt : std::optional(found->second);
  };
  SavedValues values;
  for (const model::Bound& bound : model.bounds) {
    const std::optional<std::int64_t> value = saved_value(bound.name);
    if (value && bound.value.find("..") == std::string::npos && bound.value != std::to_string(*value)) {
      values.notices.push_back(
          fmt::format("{} is {} here, and was {} in the trace", bound.name, bound.value, *value));
    }
  }
  if (!model.program.assumptions.empty()) {
    // Assumptions that contradict each other are bad input, not a fix.
    checker::symbolic::random_assignments(model.program, 0, 0);
  }
  ir::Program narrowed = model.program;
  Known known;
  std::vector<std::string> given;
  for (ir::Unknown& unknown : narrowed.unknowns) {
    const std::optional<std::int64_t> value = known.emplace_back(saved_value(unknown.name));
    if (!value) {
      values.notices.push_back(
          fmt::format("the trace has no value for {}, so several are tried", unknown.name));
    } else if (*value < unknown.lo || *value > unknown.hi) {
      values.obstacle =
          fmt::format("it needs {} in {}..{}, not {}", unknown.name, unknown.lo, unknown.hi, *value);
      return values;
    } else {
      unknown.lo = unknown.hi = *value;
      given.push_back(fmt::format("{} = {}", unknown.name, *value));
    }
  }
  if (const ir::Assumption* assumption = broken_assumption(model.program, known)) {
    values.obstacle = fmt::format("it has {}, which breaks an assumption", fmt::join(given, ", "));
    values.obstacle_span = assumption->span;
  } else if (given.size() == known.size()) {
    std::ranges::transform(narrowed.unknowns, std::back_inserter(values.assignments.emplace_back()),
                           &ir::Unknown::lo);
  } else {
    complete(narrowed, values);
  }
  return values;
}

bool has_open_value(const CheckReport& report) {
  return std::ranges::any_of(report.bounds, [](const model::Bound& bound) {
    return bound.kind == model::BoundKind::Symbolic && bound.value.find("..") != std::string::npos;
  });
}

}  // namespace trawl::verify
