#include "cluster/manifests/resolve/priorities.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cluster/manifests/groups/selection.h"

namespace trawl::cluster {
namespace {

/// A user's classes go up to half of this.
constexpr std::int64_t critical = 2'000'000'000;

/// Nothing if it is not in the input.
std::optional<PriorityClass> class_named(const std::string& name, const std::vector<PriorityClass>& classes) {
  if (name == "system-cluster-critical" || name == "system-node-critical") {
    constexpr std::int64_t node_bonus = 1000;
    return PriorityClass{.value = critical + (name == "system-node-critical" ? node_bonus : 0)};
  }
  // Of several defaults, the lowest counts.
  std::optional<PriorityClass> found;
  for (const PriorityClass& each : classes) {
    if ((name.empty() ? each.is_default : each.meta.name == name) && (!found || each.value < found->value)) {
      found = each;
    }
  }
  return name.empty() ? found.value_or(PriorityClass()) : found;
}

/// For each member, whether its pods can be in the way of those of another class, or those in theirs.
std::vector<bool> contested(const Group& all) {
  const auto class_of = [&](std::size_t member) { return all.members[member].workload.pod.priority_class; };
  std::vector<bool> meets_another(all.members.size());
  const auto meet = [&](std::size_t member, const std::vector<std::size_t>& others) {
    for (const std::size_t other : others) {
      if (class_of(other) != class_of(member)) {
        meets_another[member] = meets_another[other] = true;
      }
    }
  };
  const PodIndex index(templates_of(all.members));
  for (std::size_t member = 0; member < all.members.size(); ++member) {
    if (!all.scarce.empty() && class_of(member) != class_of(0)) {
      meets_another.assign(all.members.size(), true);
      break;
    }
    const PodSpec& pod = all.members[member].workload.pod;
    meet(member, index.port_clashes(member));
    for (const PodAffinityTerm& term : pod.anti_affinity) {
      meet(member, index.selected(member, term));
    }
    for (const SpreadConstraint& spread : pod.spread) {
      meet(member, index.selected(member, as_term(spread)));
    }
  }
  return meets_another;
}

PriorityClass guessed_class(const Member& member, const PriorityClass& usual, Guesses& guesses) {
  const PodSpec& pod = member.workload.pod;
  const auto supposing = [&](const char* what) {
    return fmt::format("PriorityClass {} {}", pod.priority_class, what);
  };
  const std::array values{critical - 1, usual.value, -2 * critical};
  const std::size_t choice = guesses.ask(
      {.lack = supposing("is not in the input"),
       .possibilities = {supposing("is high"), supposing("is like no class"), supposing("is low")},
       .remedy = "add it to the input",
       .place = pod.priority_class_place},
      member.position);
  return {.value = values.at(choice)};
}

}  // namespace

void resolve_priorities(const std::vector<PriorityClass>& classes, Group& all, Guesses& guesses) {
  const PriorityClass usual = class_named("", classes).value();
  const std::vector<bool> is_contested = contested(all);
  for (std::size_t index = 0; index < all.members.size(); ++index) {
    Member& member = all.members[index];
    std::optional<PriorityClass> own = class_named(member.workload.pod.priority_class, classes);
    if (!own) {
      own = is_contested[index] ? guessed_class(member, usual, guesses) : usual;
    }
    member.priority = own->value;
    member.preempts = own->preempts;
  }
}

}  // namespace trawl::cluster
