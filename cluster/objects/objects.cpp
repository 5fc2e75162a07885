#include "cluster/objects/objects.h"

#include <algorithm>

#include "cluster/objects/parsing.h"
#include "cluster/objects/quantity.h"

namespace trawl::cluster {
namespace {

bool compares_as_required(const Requirement& requirement, const std::string& label) {
  if (requirement.values.size() != 1) {
    return false;
  }
  const auto actual = parsed<std::int64_t>(label);
  const auto bound = parsed<std::int64_t>(requirement.values.front());
  if (!actual || !bound) {
    return false;
  }
  return requirement.op == Requirement::Operator::Greater ? *actual > *bound : *actual < *bound;
}

void add_to(Resources& total, const Resources& more) {
  for (const auto& [name, amount] : more) {
    total[name] = add_quantities(total[name], amount);
  }
}

void raise_to(Resources& total, const Resources& least) {
  for (const auto& [name, amount] : least) {
    total[name] = std::max(total[name], amount);
  }
}

/// The most that the containers hold at once: init containers run one by one, beside the sidecars before
/// them.
Resources peak_of(const std::vector<Container>& containers, Resources Container::* side) {
  Resources main;
  Resources sidecars;
  Resources peak;
  for (const Container& container : containers) {
    if (container.role == Container::Role::Init) {
      Resources with_this = sidecars;
      add_to(with_this, container.*side);
      raise_to(peak, with_this);
    } else {
      add_to(container.role == Container::Role::Main ? main : sidecars, container.*side);
    }
  }
  add_to(main, sidecars);
  raise_to(peak, main);
  return peak;
}

}  // namespace

void PodSpec::sum_resources() {
  limits = own_limits;
  limits.merge(peak_of(containers, &Container::limits));
  requests = own_requests;
  requests.merge(peak_of(containers, &Container::requests));
  requests.insert(own_limits.begin(), own_limits.end());
  add_to(requests, overhead);
  for (auto& [name, amount] : limits) {
    amount = add_quantities(amount, overhead.contains(name) ? overhead.at(name) : 0);
  }

  unset_resources.clear();
  if (!own_requests.empty() || !own_limits.empty()) {
    return;
  }
  for (const auto& [prefix, side] :
       {std::pair("requests.", &Container::requests), {"limits.", &Container::limits}}) {
    for (const std::string resource : {"cpu", "memory"}) {
      const auto lacks = [&](const Container& container) { return !(container.*side).contains(resource); };
      if (std::ranges::any_of(containers, lacks)) {
        unset_resources.push_back(prefix + resource);
      }
    }
  }
}

std::string IntOrPercent::text() const {
  return std::to_string(value) + (percent ? "%" : "");
}

bool Requirement::matches(const Labels& labels) const {
  const auto label = labels.find(key);
  if (label == labels.end()) {
    return op == Operator::NotIn || op == Operator::DoesNotExist;
  }
  const bool listed = std::ranges::find(values, label->second) != values.end();
  switch (op) {
    case Operator::In:
      return listed;
    case Operator::NotIn:
      return !listed;
    case Operator::Exists:
      return true;
    case Operator::DoesNotExist:
      return false;
    case Operator::Greater:
    case Operator::Less:
      return compares_as_required(*this, label->second);
  }
  return false;
}

bool Selector::matches(const Labels& labels) const {
  return std::ranges::all_of(requirements, [&](const Requirement& each) { return each.matches(labels); });
}

bool NodeTerm::matches(const std::string& node_name, const Labels& node_labels) const {
  if (labels.requirements.empty() && fields.requirements.empty()) {
    return false;
  }
  return labels.matches(node_labels) && fields.matches({{"metadata.name", node_name}});
}

bool Toleration::tolerates(const Taint& taint) const {
  return (!effect || *effect == taint.effect) && (key.empty() || key == taint.key) &&
         (exists || value == taint.value);
}

bool HostPort::conflicts_with(const HostPort& other) const {
  return port == other.port && protocol == other.protocol &&
         (ip.empty() || other.ip.empty() || ip == other.ip);
}

}  // namespace trawl::cluster
