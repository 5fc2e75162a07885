#include "live/test/test.h"

#include <algorithm>

namespace trawl::live {

void Test::add(TestStep step, bool joins) {
  ++step_count;
  if (!step.is_check() && !joins) {
    stages.push_back({.number = step_count});
  }
  (step.is_check() ? stages.back().checks : stages.back().actions).push_back(std::move(step));
}

bool Test::has_webhooks() const {
  return !webhooks.empty() || std::ranges::any_of(crds, [](const Manifest& crd) {
    return text_at(crd.object, "spec/conversion/strategy") == "Webhook";
  });
}

}  // namespace trawl::live
