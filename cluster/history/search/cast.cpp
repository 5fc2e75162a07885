#include "cluster/history/search/cast.h"

#include <algorithm>
#include <array>

namespace trawl::cluster::history {
namespace {

struct PodPart {
  std::string_view action;
  Instances PodCast::* list;
};

constexpr std::array<PodPart, 15> pod_parts = {{{"Placement.schedule", &PodCast::bindings},
                                                {"Placement.Cycle.bind", &PodCast::bindings},
                                                {"Placement.Cycle.schedule", &PodCast::bindings},
                                                {"Placement.Cycle.schedule", &PodCast::decisions},
                                                {"Lifecycle.mark_pod", &PodCast::reports},
                                                {"Kubelets.report", &PodCast::reports},
                                                {"Kubelets.pass_probe", &PodCast::reports},
                                                {"Kubelets.stop", &PodCast::reports},
                                                {"Kubelets.exit", &PodCast::reports},
                                                {"Kubelets.fail_probe", &PodCast::reports},
                                                {"Taints.Worker.evict", &PodCast::evictions},
                                                {"Kubelets.start", &PodCast::starts},
                                                {"Kubelets.exit", &PodCast::exits},
                                                {"Kubelets.stop", &PodCast::stops},
                                                {"Kubelets.report", &PodCast::stops}}};

}  // namespace

Cast cast_of(const ir::Program& program, const Script& script) {
  Cast cast;
  cast.pods.resize(script.pods.size());
  cast.shown_offset = std::ranges::find(program.variables, "shown", &ir::Variable::name)->offset;
  std::map<std::string, Instances, std::less<>> by_action;
  for (ir::InstanceId instance = 0; instance < program.instances.size(); ++instance) {
    const ir::Action& action = program.action_of(instance);
    const std::string name = action.full_name();
    by_action[name].push_back(instance);
    if (name.starts_with("App.") || name.starts_with("K.Pods.") || name == "act") {
      cast.controllers.push_back(instance);
    }
    if (name.starts_with("App.") && action.name == "start") {
      cast.first_lists.push_back(instance);
    }
  }
  for (const PodPart& part : pod_parts) {
    for (const ir::InstanceId instance : by_action[std::string(part.action)]) {
      // The model numbers its pods in the order of their identities, which count from 1.
      const auto pod = static_cast<std::size_t>(program.instances[instance].arguments.back() - 1);
      (cast.pods[pod].*part.list).push_back(instance);
    }
  }
  for (const char* guess : {"change_template", "rescale", "rescale_unseen", "delete_unseen"}) {
    std::ranges::copy(by_action[guess], std::back_inserter(cast.guesses));
  }
  cast.plays = by_action["play"];
  cast.by_hand = by_action["by_hand"];
  return cast;
}

}  // namespace trawl::cluster::history
