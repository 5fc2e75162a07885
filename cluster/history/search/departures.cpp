#include "cluster/history/search/departures.h"

#include <algorithm>

namespace trawl::cluster::history {
namespace {

void add_controller_faults(const Script& script, std::vector<Candidate>& candidates) {
  const WorkloadKind kind = script.workload.kind;
  const std::string process = kind == WorkloadKind::Deployment ? "App.Sets." : "App.";
  const std::string rivals = "rival_controller_managers";
  candidates.push_back({.name = rivals,
                        .text = "two controller managers are active at once, as without leader election",
                        .settings = {{"managers", "2"}},
                        .extra_copies = 1});
  candidates.push_back({.name = rivals,
                        .text = "three controller managers are active at once, as without leader election",
                        .settings = {{"managers", "3"}},
                        .extra_copies = 2,
                        .widens = rivals});
  candidates.push_back({.name = "deposed_leader",
                        .text = "a controller manager works on after it has lost its Lease",
                        .settings = {{"managers", "2"}, {"leader_election", "true"}},
                        .faults = {process + "partition"},
                        .narrows = rivals});
  candidates.push_back({.name = "lost_reply",
                        .text = "a request succeeds, but its reply is lost",
                        .faults = {"K.Pods.lost_reply"},
                        .needs_cache = true});
  candidates.push_back({.name = "delayed_request",
                        .text = "a request times out, and takes effect later",
                        .faults = {"K.Pods.delayed_request"}});
  candidates.push_back({.name = "crash",
                        .text = "the controller manager restarts in the middle of its work",
                        .faults = {process + "crash"}});
  candidates.push_back(
      {.name = "stale_list",
       .text = "the controller manager restarts, and lists pods from an API server that is behind",
       .faults = {"K.Pods.stale_list", process + "crash"},
       .needs_cache = true,
       .widens = "crash"});
  if (kind != WorkloadKind::StatefulSet) {
    candidates.push_back({.name = "stalled_cache",
                          .text = "the controller's cache stalls for five minutes",
                          .faults = {process + "stalled_cache"},
                          .needs_cache = true});
  }
  if (!script.shows_spec && kind != WorkloadKind::DaemonSet && kind != WorkloadKind::Job) {
    candidates.push_back({.name = "scaled_unseen",
                          .text = "somebody scales the workload, whose object is not in the history",
                          .faults = {"scaled_unseen"}});
  }
}

}  // namespace

std::vector<Candidate> candidates_for(const Script& script, const std::vector<std::size_t>& events) {
  std::vector<Candidate> candidates;
  const auto any_is = [&](const auto& test) {
    return std::ranges::any_of(events, [&](std::size_t number) { return test(script.events[number]); });
  };
  if (any_is([&](const Event& event) { return script.is_for_controller(event); })) {
    add_controller_faults(script, candidates);
  }
  if (any_is([&](const Event& event) {
        return event.what == What::Deleted || script.is_for_controller(event);
      })) {
    candidates.push_back({.name = "deleted_by_hand",
                          .text = "somebody deletes a pod by hand, past any budget",
                          .faults = {"deleted_by_hand"}});
  }
  if (any_is([](const Event& event) {
        return event.what == What::Created && event.actor != Actor::Controller;
      })) {
    candidates.push_back({.name = "created_by_hand",
                          .text = "somebody creates a pod by hand, in the workload's name",
                          .faults = {"created_by_hand"}});
  }
  if (any_is([](const Event& event) { return event.what == What::Bound; })) {
    candidates.push_back({.name = "rival_schedulers",
                          .text = "two schedulers are active at once, as without leader election",
                          .settings = {{"schedulers", "2"}},
                          .extra_copies = 1});
    candidates.push_back({.name = "bound_by_hand",
                          .text = "something binds a pod without regard to the scheduler's filters",
                          .faults = {"bound_by_hand"}});
  }
  return candidates;
}

}  // namespace trawl::cluster::history
