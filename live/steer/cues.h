// From a model's counterexample to a plan that steers the real controller down it.
#pragma once

#include <map>

#include "counterexamples/story/facts.h"
#include "live/plan/plan.h"

namespace trawl::live {

struct ModelMap {
  /// Real resources by the model's kinds, such as "pods" for "Kube.Pods".
  std::map<std::string, std::string> kinds;
  /// The process of the model that the controller stands for. May be empty if only one writes those kinds.
  std::string process;
};

/// The process's writes to those kinds come in the trace's order, and with its faults. Each is decided on no
/// more of the others than the model had heard of. Throws InputError if there is no such write.
Plan plan_from_trace(const counterexamples::RunFacts& facts, const ModelMap& map);

}  // namespace trawl::live
