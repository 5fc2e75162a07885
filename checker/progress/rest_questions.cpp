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
  result.built_ins.resize(program.built_ins.size());
  for (std::size_t number = 0; number < program.built_ins.size(); ++number) {
    if (result.built_ins[number].status == Status::Refuted) {
      continue;
    }
    result.built_ins[number] = {};
    const bool cannot_fail = program.built_ins[number].kind == ir::PropertyKind::NoTimelock &&
                             (program.timers.empty() || !any_ran(&ir::Action::is_urgent));
    if (!cannot_fail) {
      questions.push_back({&program.built_ins[number], &result.built_ins[number]});
    } else if (result.stop == Stop::Exhausted) {
      result.built_ins[number].status = Status::NoCounterexample;
    }
  }
  for (std::size_t number = 0; number < program.properties.size(); ++number) {
    PropertyFinding& finding = result.findings[number];
    const ir::Property& property = program.properties[number];
    if (property.kind != ir::PropertyKind::Final || !any_ran(&ir::Action::is_periodic)) {
      continue;
    }
    if (finding.status != Status::Refuted) {
      finding = {};
      questions.push_back({&property, &finding});
    } else if (program.functions[property.condition].effects.fails &&
               result.errors.status != Status::Refuted) {
      questions.push_back({&property, &finding});
    }
  }
  return questions;
}

}  // namespace trawl::checker
