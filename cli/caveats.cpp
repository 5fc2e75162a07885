#include "cli/caveats.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/quantities.h"

namespace trawl::cli {
namespace {

using model::Bound;
using model::BoundKind;

std::string sizes_text(const std::vector<Bound>& bounds) {
  std::vector<std::string> sizes;
  for (const Bound& bound : bounds) {
    if (bound.kind == BoundKind::Identities) {
      sizes.push_back(fmt::format("{}[{}]", bound.name, bound.value));
    } else if (bound.kind == BoundKind::Constant || bound.kind == BoundKind::Symbolic) {
      const bool is_range = bound.value.find("..") != std::string::npos;
      sizes.push_back(fmt::format("{} {} {}", bound.name, is_range ? "in" : "=", bound.value));
    }
  }
  return sizes.empty() ? "the model's own ranges" : fmt::format("{}", fmt::join(sizes, ", "));
}

std::string faults_text(const verify::CheckReport& report) {
  if (has_no_faults(report)) {
    return "none";
  }
  const auto total = std::ranges::find(report.bounds, BoundKind::FaultTotal, &Bound::kind);
  const bool is_shared = total != report.bounds.end();
  std::vector<std::string> faults;
  bool has_others = false;
  for (const Bound& bound : report.bounds) {
    if (!report.covers(bound)) {
      has_others = has_others || bound.kind == BoundKind::FaultBudget;
    } else if (!is_shared) {
      faults.push_back(fmt::format("{} = {}", bound.name, bound.value));
    } else {
      faults.push_back(bound.name +
                       (bound.value == total->value ? "" : fmt::format(" (at most {})", bound.value)));
    }
  }
  return fmt::format("{}{}{}", is_shared ? fmt::format("any {} of ", total->value) : "",
                     fmt::join(faults, ", "), has_others ? ", no others" : "");
}

}  // namespace

std::vector<Caveat> caveats_of(const verify::Omissions& omissions) {
  // Many components make the same simplification.
  std::vector<std::pair<std::string, std::vector<std::string>>> makers;
  for (const auto& [component, text] : omissions.simplifications) {
    auto same = std::ranges::find_if(makers, [&text = text](const auto& each) { return each.first == text; });
    if (same == makers.end()) {
      same = makers.insert(same, {text, {}});
    }
    if (!component.empty()) {
      same->second.push_back(component);
    }
  }
  std::vector<Caveat> caveats;
  caveats.reserve(makers.size() + omissions.waivers.size());
  for (const auto& [text, components] : makers) {
    caveats.push_back({"simplification",
                       text + (components.empty() ? "" : fmt::format(" ({})", fmt::join(components, ", ")))});
  }
  for (const auto& [property, reason] : omissions.waivers) {
    caveats.push_back(
        {"waived", fmt::format("{} is not checked{}{}", property, reason.empty() ? "" : ": ", reason)});
  }
  return caveats;
}

std::vector<Caveat> caveats_of(const verify::CheckReport& report) {
  std::vector<Caveat> caveats = caveats_of(report.omissions);
  for (const verify::CutReport& cut : report.cuts) {
    caveats.push_back({cut.allowed ? "allowed cut" : "cut",
                       fmt::format("{} ({}, {})", cut.reason, counted(cut.count, "path"), cut.place)});
  }
  for (const verify::Warning& warning : report.warnings) {
    caveats.push_back({"warning", fmt::format("{} ({})", warning.message, warning.place), &warning});
  }
  return caveats;
}

std::string bounds_text(const verify::CheckReport& report) {
  return fmt::format("Bounds: {}. Faults: {}.", sizes_text(report.bounds), faults_text(report));
}

bool has_no_faults(const verify::CheckReport& report) {
  return std::ranges::none_of(report.bounds, [&](const Bound& bound) { return report.covers(bound); });
}

}  // namespace trawl::cli
