#include "cluster/manifests/resolve/hooks.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <set>
#include <tuple>

namespace trawl::cluster {
namespace {

std::string annotation_of(const Metadata& meta, const std::string& key) {
  const auto found = meta.annotations.find(key);
  return found == meta.annotations.end() ? "" : found->second;
}

std::set<std::string> hook_events(const Metadata& meta) {
  std::set<std::string> events;
  boost::split(events, lower_case(annotation_of(meta, "helm.sh/hook")), boost::is_any_of(", \t\n"));
  events.erase("");
  return events;
}

/// Helm takes a weight that is no number for 0.
int hook_weight(const Metadata& meta) {
  const std::string text = annotation_of(meta, "helm.sh/hook-weight");
  int weight = 0;
  std::from_chars(text.data(), text.data() + text.size(), weight);
  return weight;
}

/// Helm waits only for these two kinds to finish.
bool is_awaited(const Workload& workload) {
  return workload.kind == WorkloadKind::Job || workload.kind == WorkloadKind::Pod;
}

bool precedes(const Metadata& hook, const Metadata& other) {
  return hook_events(hook).contains("pre-install") &&
         (!hook_events(other).contains("pre-install") || hook_weight(other) > hook_weight(hook));
}

}  // namespace

bool is_idle_hook(const Metadata& meta) {
  static const std::set<std::string> idle = {"test",        "test-success", "test-failure", "pre-delete",
                                             "post-delete", "pre-rollback", "post-rollback"};
  const std::set<std::string> events = hook_events(meta);
  return !events.empty() && std::ranges::includes(idle, events);
}

bool is_installed_after(const Metadata& other, const Member& hook) {
  return hook.stage != 0 && precedes(hook.workload.meta, other);
}

bool never_meets(const Workload& workload, const Metadata& other) {
  if (!is_awaited(workload) || !precedes(workload.meta, other)) {
    return false;
  }
  // What comes from elsewhere is in the cluster already.
  const Place& place = workload.meta.place;
  const bool is_of_release =
      place.file == other.place.file && place.source.empty() == other.place.source.empty();
  const std::set<std::string> events = hook_events(workload.meta);
  return is_of_release && !events.contains("post-install") && !events.contains("pre-upgrade") &&
         !events.contains("post-upgrade");
}

void stage_hooks(std::vector<Member>& members) {
  std::map<std::tuple<bool, int, std::string, std::size_t>, Member*> order;
  int before = 0;
  for (Member& member : members) {
    const Metadata& meta = member.workload.meta;
    const std::set<std::string> events = hook_events(meta);
    const bool is_after = events.contains("post-install") || events.contains("post-upgrade");
    const bool meets_release = is_after || events.contains("pre-upgrade");
    if (is_awaited(member.workload) && (meets_release || events.contains("pre-install"))) {
      member.meets_release = meets_release;
      order[{is_after, hook_weight(meta), meta.name, member.position}] = &member;
      before += is_after ? 0 : 1;
    }
  }
  int stage = -before;
  for (const auto& [key, member] : order) {
    stage += stage == 0 ? 1 : 0;
    member->stage = stage++;
  }
}

}  // namespace trawl::cluster
