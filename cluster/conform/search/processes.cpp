#include "cluster/conform/search/processes.h"

#include <algorithm>
#include <array>
#include <cassert>

#include "cluster/conform/search/model_settings.h"

namespace trawl::cluster::conform {
namespace {

struct PodPart {
  Performer performer;
  std::string_view action;
  Instances PodProcesses::* list;
};

constexpr std::array<PodPart, 14> pod_parts = {
    {{Performer::Scheduler, "bind", &PodProcesses::bindings},
     {Performer::Scheduler, "schedule", &PodProcesses::bindings},
     {Performer::Scheduler, "schedule", &PodProcesses::decisions},
     {Performer::NodeController, "mark_pod", &PodProcesses::reports},
     {Performer::Kubelet, "report", &PodProcesses::reports},
     {Performer::Kubelet, "pass_probe", &PodProcesses::reports},
     {Performer::Kubelet, "stop", &PodProcesses::reports},
     {Performer::Kubelet, "exit", &PodProcesses::reports},
     {Performer::Kubelet, "fail_probe", &PodProcesses::reports},
     {Performer::TaintManager, "evict", &PodProcesses::evictions},
     {Performer::Kubelet, "start", &PodProcesses::starts},
     {Performer::Kubelet, "exit", &PodProcesses::exits},
     {Performer::Kubelet, "stop", &PodProcesses::stops},
     {Performer::Kubelet, "report", &PodProcesses::stops}}};

}  // namespace

Performer performer_of(const ir::Action& action) {
  static const std::map<std::string, Performer> performers = {
      {"App", Performer::Controller},      {"Placement", Performer::Scheduler},
      {"Kubelets", Performer::Kubelet},    {"Lifecycle", Performer::NodeController},
      {"Taints", Performer::TaintManager}, {"K", Performer::ApiServer}};
  const std::string path = action.full_name().substr(witness_prefix.size());
  const auto found = performers.find(path.substr(0, path.find('.')));
  return found == performers.end() ? Performer::Witness : found->second;
}

const ir::Variable& variable_named(const ir::Program& program, std::string_view name) {
  const auto found = std::ranges::find_if(program.variables, [&](const ir::Variable& variable) {
    return variable.name == name && variable.component + '.' == witness_prefix;
  });
  assert(found != program.variables.end());
  return *found;
}

Processes processes_of(const ir::Program& program, const Timeline& timeline) {
  Processes processes{.pods = std::vector<PodProcesses>(timeline.pods.size()),
                      .plays = std::vector<Instances>(timeline.events.size()),
                      .excuses = std::vector<Instances>(timeline.events.size()),
                      .shown_offset = variable_named(program, "shown").offset};
  std::map<std::pair<Performer, std::string_view>, Instances> by_action;
  for (ir::InstanceId instance = 0; instance < program.instances.size(); ++instance) {
    const ir::Action& action = program.action_of(instance);
    const Performer performer = performer_of(action);
    by_action[{performer, action.name}].push_back(instance);
    if (performer == Performer::Controller || performer == Performer::ApiServer ||
        (performer == Performer::Witness && action.name == "act")) {
      processes.controllers.push_back(instance);
    }
    if (performer == Performer::Controller && action.name == "start") {
      processes.first_lists.push_back(instance);
    }
  }
  const auto last_argument = [&](ir::InstanceId instance) {
    return static_cast<std::size_t>(program.instances[instance].arguments.back());
  };
  for (const PodPart& part : pod_parts) {
    for (const ir::InstanceId instance : by_action[{part.performer, part.action}]) {
      // The model numbers its pods in the order of their identities, which count from 1.
      (processes.pods[last_argument(instance) - 1].*part.list).push_back(instance);
    }
  }
  for (const char* guess : {"change_template", "rescale", "rescale_unseen", "delete_unseen"}) {
    std::ranges::copy(by_action[{Performer::Witness, guess}], std::back_inserter(processes.guesses));
  }
  const auto deal = [&](std::string_view action, std::vector<Instances>& by_event) {
    for (const ir::InstanceId instance : by_action[{Performer::Witness, action}]) {
      by_event[last_argument(instance)].push_back(instance);
    }
  };
  deal("play", processes.plays);
  deal("collect", processes.plays);
  deal("wind_down", processes.excuses);
  deal("by_hand", processes.excuses);
  return processes;
}

}  // namespace trawl::cluster::conform
