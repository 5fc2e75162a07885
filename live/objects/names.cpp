#include "live/objects/names.h"

#include <algorithm>
#include <iterator>
#include <vector>

namespace trawl::live {
namespace {

/// A StatefulSet's pods have a `generateName` too, but were not named from it.
bool is_generated(const std::string& name, const std::string& generated_from) {
  constexpr std::size_t random_letters = 5;
  constexpr std::size_t longest_start = 58;
  const std::string start = generated_from.substr(0, longest_start);
  return !start.empty() && name.starts_with(start) && name.size() == start.size() + random_letters &&
         name.find_first_not_of("bcdfghjklmnpqrstvwxz2456789", start.size()) == std::string::npos;
}

/// The whole words at the start and at the end that two names share.
std::pair<std::string, std::string> shared_form(const std::string& one, const std::string& other) {
  std::string start(one.begin(), std::ranges::mismatch(one, other).in1);
  start.erase(start.find_last_of("-.") + 1);
  const auto rest = static_cast<std::ptrdiff_t>(std::min(one.size(), other.size()) - start.size());
  std::string end(std::mismatch(one.rbegin(), one.rbegin() + rest, other.rbegin()).first.base(), one.end());
  end.erase(0, end.find_first_of("-."));
  return {start, end};
}

}  // namespace

std::string StableNames::of(const std::string& name, const std::string& generated_from) const {
  if (is_generated(name, generated_from)) {
    const std::string start = of(generated_from, "");
    return start.ends_with('*') ? start : start + "*";
  }
  std::string best;
  for (const auto& [start, end] : forms_) {
    if (name.starts_with(start) && name.ends_with(end) && start.size() + end.size() >= best.size()) {
      best = start + "*" + end;
    }
  }
  return best.empty() || name.empty() || fixed_.contains(name) ? name : best;
}

void StableNames::learn(const std::set<std::string>& first, const std::set<std::string>& second) {
  std::vector<std::string> only_first;
  std::vector<std::string> only_second;
  std::ranges::set_difference(first, second, std::back_inserter(only_first));
  std::ranges::set_difference(second, first, std::back_inserter(only_second));
  for (const std::string& name : first) {
    if (second.contains(name)) {
      fixed_.insert({name, name.substr(0, name.find('*'))});
    }
  }
  if (only_first.size() != only_second.size()) {
    return;
  }
  for (const std::string& name : only_first) {
    const auto likeness = [&](const std::string& other) {
      const auto [start, end] = shared_form(name, other);
      return start.size() + end.size();
    };
    forms_.insert(shared_form(name, std::ranges::max(only_second, {}, likeness)));
  }
}

std::set<std::string> StableNames::learned() const {
  std::set<std::string> forms;
  for (const auto& [start, end] : forms_) {
    forms.insert(start + "*" + end);
  }
  return forms;
}

}  // namespace trawl::live
