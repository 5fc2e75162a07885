#include "checker/symbolic/automaton/domain.h"

#include <fmt/core.h>

#include "checker/symbolic/automaton/runner.h"
#include "checker/symbolic/values/undecidable.h"
#include "support/diagnostic.h"

namespace trawl::checker::symbolic {
namespace {

constexpr std::size_t max_pieces = 10'000;

}  // namespace

Union assumed_domain(const ir::Program& program, Constraints& constraints, const std::atomic<bool>* stop) {
  Runner runner(program, constraints, stop);
  Union domain{constraints.everything()};
  for (const ir::Assumption& assumption : program.assumptions) {
    Union rest;
    for (const Constraint* piece : domain) {
      for (const Answer& answer :
           runner.evaluate(assumption.condition, {}, piece, program.blank_state.data())) {
        if (answer.truth == Truth::Failed) {
          const std::string values = describe(program, constraints.smallest({answer.where}));
          throw InputError({assumption.span, "this assumption cannot be evaluated when " + values});
        }
        if (answer.truth == Truth::True) {
          rest.push_back(answer.where);
        }
      }
      if (rest.size() > max_pieces) {
        throw Undecidable(fmt::format("the assumptions split into more than {} cases", max_pieces));
      }
    }
    if (rest.empty()) {
      throw InputError({assumption.span, "no assignment of the symbolic values satisfies this assumption",
                        "it contradicts their ranges, a setting or the assumptions before it"});
    }
    domain = std::move(rest);
  }
  return domain;
}

std::string describe(const ir::Program& program, const Assignment& values) {
  std::string text;
  for (std::size_t unknown = 0; unknown < values.size(); ++unknown) {
    text +=
        fmt::format("{}{} = {}", unknown == 0 ? "" : ", ", program.unknowns[unknown].name, values[unknown]);
  }
  return text;
}

}  // namespace trawl::checker::symbolic
