#include "checker/progress/rest_questions.h"

namespace trawl::checker {

std::vector<RestQuestion> open_rest_questions(const ir::Program& program, SearchResult& result) {
  const auto any_ran = [&](bool ir::Action::* modifier) {
    for (std::size_t number = 0; number < program.actions.size(); ++number) {
      if (program.actions[number].*modifier && result.actions_ran[number]) {
        return true;
      }
    }
    return false;
  };
  std::vector<RestQuestion> questions;
  result.built_ins.assign(program.built_ins.size(), {});
  for (std::size_t number = 0; number < program.built_ins.size(); ++number) {
    const bool cannot_fail = program.built_ins[number].kind == ir::PropertyKind::NoTimelock &&
                             (program.timers.empty() || !any_ran(&ir::Action::is_urgent));
    if (cannot_fail && result.stop == Stop::Exhausted) {
      result.built_ins[number].status = Status::NoCounterexample;
    } else {
      questions.push_back({&program.built_ins[number], &result.built_ins[number]});
    }
  }
  for (std::size_t number = 0; number < program.properties.size(); ++number) {
    PropertyFinding& finding = result.findings[number];
    if (program.properties[number].kind == ir::PropertyKind::Final && finding.status != Status::Refuted &&
        any_ran(&ir::Action::is_periodic)) {
      finding = {};
      questions.push_back({&program.properties[number], &finding});
    }
  }
  return questions;
}

}  // namespace trawl::checker
