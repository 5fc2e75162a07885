// In the order of the API server: defaults, the validation of the pod, Pod Security, and the bounds.
#include "cluster/manifests/resolve/admission.h"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/manifests/resolve/hooks.h"
#include "cluster/objects/quantity.h"

namespace trawl::cluster {
namespace {

using Ranges = std::vector<const LimitRange*>;

Ranges ranges_in(const std::string& name_space, const Objects& objects) {
  Ranges ranges;
  for (const LimitRange& range : objects.limit_ranges) {
    if (range.meta.name_space == name_space) {
      ranges.push_back(&range);
    }
  }
  return ranges;
}

/// The API server takes several LimitRanges in no fixed order, and the first default for a resource stays.
void guess_first_range(Ranges& ranges, std::size_t position, Guesses& guesses) {
  if (ranges.size() < 2) {
    return;
  }
  MissingFact fact{.lack = "several LimitRanges give defaults, in no fixed order",
                   .name_space = ranges.front()->meta.name_space,
                   .remedy = "keep the defaults in one of them",
                   .place = ranges.back()->meta.place};
  for (const LimitRange* range : ranges) {
    fact.possibilities.push_back(fmt::format("LimitRange {} comes first", range->meta.name));
  }
  std::rotate(ranges.begin(), ranges.begin() + static_cast<std::ptrdiff_t>(guesses.ask(fact, position)),
              ranges.end());
}

void apply_defaults(const Ranges& ranges, PodSpec& pod) {
  for (const LimitRange* range : ranges) {
    // Within one LimitRange, the last item wins.
    for (auto item = range->items.rbegin(); item != range->items.rend(); ++item) {
      for (Container& container : pod.containers) {
        container.limits.insert(item->default_limits.begin(), item->default_limits.end());
        container.requests.insert(item->default_requests.begin(), item->default_requests.end());
      }
    }
  }
}

std::optional<Refusal> apply_runtime_class(const Objects& objects, PodSpec& pod) {
  const auto runtime = std::ranges::find(objects.runtime_classes, pod.runtime_class,
                                         [](const RuntimeClass& each) { return each.meta.name; });
  if (runtime == objects.runtime_classes.end()) {
    return std::nullopt;
  }
  std::vector<Requirement>& selector = pod.node_selector.requirements;
  for (const Requirement& added : runtime->node_selector.requirements) {
    const auto own = std::ranges::find(selector, added.key, &Requirement::key);
    if (own != selector.end() && own->values != added.values) {
      return Refusal{"api-server",
                     fmt::format("its nodeSelector on {} conflicts with that of RuntimeClass {}", added.key,
                                 pod.runtime_class),
                     own->place};
    }
    selector.push_back(added);
  }
  pod.tolerations.insert(pod.tolerations.end(), runtime->tolerations.begin(), runtime->tolerations.end());
  pod.overhead = runtime->overhead;
  return std::nullopt;
}

/// `written` is the same container before it got its defaults.
std::optional<Refusal> request_over_limit(const Container& container, const Container& written) {
  for (const auto& [resource, limit] : container.limits) {
    const auto request = container.requests.find(resource);
    if (request != container.requests.end() && request->second > limit) {
      return Refusal{
          "api-server",
          fmt::format("container {} requests {} of {}, which is over {} {}", container.name,
                      quantity_text(request->second), resource,
                      written.limits.contains(resource) ? "its limit of" : "a LimitRange's default limit of",
                      quantity_text(limit)),
          container.resources_place};
    }
  }
  return std::nullopt;
}

std::optional<Refusal> breach_of_security(const PodSpec& pod, const std::string& name,
                                          const Objects& objects) {
  constexpr std::size_t most_listed = 5;
  const auto name_space =
      std::ranges::find(objects.namespaces, name, [](const Namespace& each) { return each.meta.name; });
  if (name_space == objects.namespaces.end() || name_space->level == SecurityLevel::Privileged) {
    return std::nullopt;
  }
  if (pod.security_error) {
    std::rethrow_exception(pod.security_error);
  }
  std::vector<SecurityBreach> breaches = pod.breaches;
  std::erase_if(breaches, [&](const SecurityBreach& breach) {
    return breach.level > name_space->level || name_space->version < breach.since ||
           name_space->version >= breach.before;
  });
  if (breaches.empty()) {
    return std::nullopt;
  }
  std::vector<std::string> listed;
  for (const SecurityBreach& breach : breaches) {
    constexpr std::string_view without = " without ";
    const std::size_t subject = breach.what.find(without);
    if (subject != std::string::npos && !listed.empty() &&
        listed.back().starts_with(breach.what.substr(0, subject + without.size()))) {
      listed.back() += ", or" + breach.what.substr(subject);
    } else if (std::ranges::count(listed, breach.what) == 0) {
      listed.push_back(breach.what);
    }
  }
  if (listed.size() > most_listed) {
    listed[most_listed] = fmt::format("and {} more", listed.size() - most_listed);
    listed.resize(most_listed + 1);
  }
  return Refusal{"api-server",
                 fmt::format("namespace {} enforces the Pod Security level {}, which forbids {}", name,
                             name_space->level == SecurityLevel::Baseline ? "baseline" : "restricted",
                             fmt::join(listed, "; ")),
                 breaches.front().place};
}

std::optional<std::int64_t> amount_in(const Resources& amounts, const std::string& resource) {
  const auto found = amounts.find(resource);
  return found == amounts.end() ? std::nullopt : std::optional(found->second);
}

/// "at most 1 of cpu, and it has a limit of 2", or empty if the amounts are within the item's bounds.
std::string broken_bound(const LimitItem& item, const Resources& requests, const Resources& limits) {
  const auto has = [](const char* side, const std::optional<std::int64_t>& amount) {
    return amount ? fmt::format("a {} of {}", side, quantity_text(*amount)) : fmt::format("no {}", side);
  };
  for (const auto& [resource, least] : item.min) {
    const auto request = amount_in(requests, resource);
    const auto limit = amount_in(limits, resource);
    if (const bool is_request = !request || *request < least; is_request || limit.value_or(least) < least) {
      return fmt::format("at least {} of {}, and it has {}", quantity_text(least), resource,
                         is_request ? has("request", request) : has("limit", limit));
    }
  }
  for (const auto& [resource, most] : item.max) {
    const auto request = amount_in(requests, resource);
    const auto limit = amount_in(limits, resource);
    if (const bool is_limit = !limit || *limit > most; is_limit || request.value_or(most) > most) {
      return fmt::format("at most {} of {}, and it has {}", quantity_text(most), resource,
                         is_limit ? has("limit", limit) : has("request", request));
    }
  }
  for (const auto& [resource, ratio] : item.max_ratio) {
    const auto request = amount_in(requests, resource);
    const auto limit = amount_in(limits, resource);
    if (request.value_or(0) == 0 || limit.value_or(0) == 0 ||
        static_cast<__int128>(*limit) * one_unit > static_cast<__int128>(*request) * ratio) {
      return fmt::format("a limit on {} of at most {} times the request, and it has {} and {}", resource,
                         static_cast<double>(ratio) / one_unit, has("request", request), has("limit", limit));
    }
  }
  return "";
}

Refusal out_of_bounds(const LimitRange& range, const std::string& whom, const std::string& bound,
                      const Place& place) {
  return {"api-server", fmt::format("LimitRange {} allows {} {}", range.meta.name, whom, bound), place};
}

/// The pod has no overhead yet, which the bounds leave out.
std::optional<Refusal> beyond_bounds(const LimitRange& range, const PodSpec& pod) {
  for (const LimitItem& item : range.items) {
    if (const std::string bound = item.type == "Pod" ? broken_bound(item, pod.requests, pod.limits) : "";
        !bound.empty()) {
      return out_of_bounds(range, "a pod", bound, pod.resources_place);
    }
    for (const Container& container : pod.containers) {
      const std::string bound =
          item.type == "Container" ? broken_bound(item, container.requests, container.limits) : "";
      if (!bound.empty()) {
        return out_of_bounds(range, "container " + container.name, bound, container.resources_place);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Refusal> admit_pod(Workload& workload, std::size_t position, const Objects& objects,
                                 Guesses& guesses) {
  PodSpec& pod = workload.pod;
  std::vector<std::optional<Refusal>> refusals = {workload.overlong_name};
  Ranges ranges = ranges_in(workload.meta.name_space, objects);
  guess_first_range(ranges, position, guesses);
  std::erase_if(ranges, [&](const LimitRange* range) { return never_meets(workload, range->meta); });

  const std::vector<Container> written = pod.containers;
  const Resources overhead = std::exchange(pod.overhead, {});
  apply_defaults(ranges, pod);
  pod.sum_resources();
  for (std::size_t index = 0; index < written.size(); ++index) {
    refusals.push_back(request_over_limit(pod.containers[index], written[index]));
  }
  refusals.push_back(breach_of_security(pod, workload.meta.name_space, objects));
  for (const LimitRange* range : ranges) {
    refusals.push_back(beyond_bounds(*range, pod));
  }
  pod.overhead = overhead;
  refusals.push_back(apply_runtime_class(objects, pod));
  pod.sum_resources();

  const auto certain =
      std::ranges::find_if(refusals, [](const auto& each) { return each && each->is_certain; });
  return certain == refusals.end() ? workload.overlong_name : *certain;
}

Objects with_admitted_pods(Objects objects) {
  Guesses first;
  for (Workload& workload : objects.workloads) {
    admit_pod(workload, 0, objects, first);
  }
  return objects;
}

std::optional<Refusal> admit_claim(const Claim& claim, const Objects& objects) {
  const Resources asked = {{"storage", claim.storage}};
  for (const LimitRange* range : ranges_in(claim.meta.name_space, objects)) {
    for (LimitItem item : range->items) {
      item.max_ratio.clear();
      const std::string bound = item.type == "PersistentVolumeClaim" ? broken_bound(item, asked, asked) : "";
      if (!bound.empty()) {
        return out_of_bounds(*range, "claim " + claim.meta.name,
                             fmt::format("{}, and it asks for {}", bound.substr(0, bound.find(',')),
                                         quantity_text(claim.storage)),
                             claim.storage_place);
      }
    }
  }
  return std::nullopt;
}

}  // namespace trawl::cluster
