#include "live/runs/outcome.h"

namespace trawl::live {

const std::vector<RuleDescription>& rule_descriptions() {
  static const std::vector<RuleDescription> all = {
      {"state-differs", "After a fault, a step must end in the state that it ends in without one"},
      {"history-differs", "After a fault, the same objects must be created and deleted as without one"},
      {"step-fails", "Every step of the test must succeed"},
      {"invariant", "An invariant of the test must be true at every moment"},
      {"controller-exits", "The controller must start, and keep running"},
      {"never-quiet", "The controller must go quiet after each step"},
      {"error-loop", "The controller must not keep making a write that is refused"}};
  return all;
}

const RuleDescription& describe(Rule rule) {
  return rule_descriptions().at(static_cast<std::size_t>(rule));
}

}  // namespace trawl::live
