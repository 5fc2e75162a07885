#include "cluster/conform/search/suspects.h"

#include <algorithm>

namespace trawl::cluster::conform {
namespace {

void add_controller_faults(const Timeline& timeline, std::vector<Suspect>& suspects) {
  const WorkloadKind kind = timeline.workload.kind;
  const std::string process = kind == WorkloadKind::Deployment ? "App.Sets." : "App.";
  const std::string rivals = "rival_controller_managers";
  suspects.push_back({.name = rivals,
                      .text = "two controller managers are active at once, as without leader election",
                      .settings = {{"managers", "2"}},
                      .extra_copies = 1});
  suspects.push_back({.name = rivals,
                      .text = "three controller managers are active at once, as without leader election",
                      .settings = {{"managers", "3"}},
                      .extra_copies = 2,
                      .widens = rivals});
  suspects.push_back({.name = "deposed_leader",
                      .text = "a controller manager works on after it has lost its Lease",
                      .settings = {{"managers", "2"}, {"leader_election", "true"}},
                      .faults = {process + "partition"},
                      .narrows = rivals});
  suspects.push_back({.name = "lost_reply",
                      .text = "a request succeeds, but its reply is lost",
                      .faults = {"K.Pods.lost_reply"},
                      .needs_cache = true});
  suspects.push_back({.name = "delayed_request",
                      .text = "a request times out, and takes effect later",
                      .faults = {"K.Pods.delayed_request"}});
  suspects.push_back({.name = "crash",
                      .text = "the controller manager restarts in the middle of its work",
                      .faults = {process + "crash"}});
  suspects.push_back(
      {.name = "stale_list",
       .text = "the controller manager restarts, and lists pods from an API server that is behind",
       .faults = {"K.Pods.stale_list", process + "crash"},
       .needs_cache = true,
       .widens = "crash"});
  if (kind != WorkloadKind::StatefulSet) {
    suspects.push_back({.name = "stalled_cache",
                        .text = "the controller's cache stalls for five minutes",
                        .faults = {process + "stalled_cache"},
                        .needs_cache = true});
  }
  if (!timeline.shows_spec && kind != WorkloadKind::DaemonSet && kind != WorkloadKind::Job) {
    suspects.push_back({.name = "scaled_unseen",
                        .text = "somebody scales the workload, whose object is not in the history",
                        .faults = {"scaled_unseen"}});
  }
}

}  // namespace

std::vector<Suspect> suspects_for(const Timeline& timeline, const std::vector<std::size_t>& events) {
  std::vector<Suspect> suspects;
  const auto any_is = [&](const auto& test) {
    return std::ranges::any_of(events, [&](std::size_t number) { return test(timeline.events[number]); });
  };
  if (any_is([&](const Event& event) { return timeline.is_for_controller(event); })) {
    add_controller_faults(timeline, suspects);
  }
  if (any_is([&](const Event& event) {
        return event.what == What::Deleted || timeline.is_for_controller(event);
      })) {
    suspects.push_back({.name = "deleted_by_hand",
                        .text = timeline.shows_status
                                    ? "somebody deletes a pod by hand, past any budget"
                                    : "somebody deletes or relabels a pod by hand, past any budget",
                        .faults = {"deleted_by_hand"}});
  }
  if (any_is([](const Event& event) {
        return event.what == What::Created && event.actor != PodWriter::Controller;
      })) {
    suspects.push_back({.name = "created_by_hand",
                        .text = "somebody creates a pod by hand, in the workload's name",
                        .faults = {"created_by_hand"}});
  }
  if (any_is([](const Event& event) { return event.what == What::Bound; })) {
    suspects.push_back({.name = "rival_schedulers",
                        .text = "two schedulers are active at once, as without leader election",
                        .settings = {{"schedulers", "2"}},
                        .extra_copies = 1});
    suspects.push_back({.name = "bound_by_hand",
                        .text = "something binds a pod without regard to the scheduler's filters",
                        .faults = {"bound_by_hand"}});
  }
  return suspects;
}

}  // namespace trawl::cluster::conform
