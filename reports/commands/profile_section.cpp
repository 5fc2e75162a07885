#include "reports/commands/profile_section.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "support/quantities.h"

namespace trawl::reports {
namespace {

using checker::PartKind;
using checker::StatePart;

/// JSON has them all.
constexpr std::size_t most_parts_told = 6;
constexpr std::size_t most_levels_told = 5;

struct KindWords {
  const char* in_json;
  const char* before_name;
};

KindWords words_for(PartKind kind) {
  constexpr std::array<KindWords, 7> words{{{"variable", "the variable "},
                                            {"component", "the state of "},
                                            {"cache", "the cache "},
                                            {"action", "the pauses and locals of "},
                                            {"timer", "the timer "},
                                            {"fault", "the fault "},
                                            {"zones", "the ranges of timers and symbolic values"}}};
  return words.at(static_cast<std::size_t>(kind));
}

double rounded(double number) {
  constexpr double hundredths = 100;
  return std::round(number * hundredths) / hundredths;
}

std::string part_text(const StatePart& part) {
  const std::string subject = words_for(part.kind).before_name + part.name;
  const bool tells_values = part.kind != PartKind::Fault && part.kind != PartKind::Zones;
  if (part.factor == 1 && tells_values) {
    return fmt::format("{}: {}, which follow from the rest", subject, counted(part.values, "value"));
  }
  return fmt::format("{}: {:.1f} times the states{}", subject, part.factor,
                     tells_values ? ", with " + counted(part.values, "value") : "");
}

std::string levels_text(const verify::Profile& profile) {
  constexpr double steady = 0.02;
  const std::span<const std::uint64_t> sizes = profile.census.level_sizes;
  const auto last = sizes.last(std::min(most_levels_told, sizes.size()));
  std::string trend = "they neither grow nor shrink";
  if (std::abs(profile.growth - 1) > steady) {
    trend = fmt::format("each is {:.2f} times the one before", profile.growth);
  }
  if (profile.growth > 1 + steady) {
    trend += ", so no end is in sight";
  }
  return fmt::format("the widest of {} has {}; the last have {}: {}", counted(sizes.size(), "level"),
                     counted(std::ranges::max(sizes), "state"), fmt::join(last, ", "), trend);
}

}  // namespace

void add_profile(Section& section, const verify::Profile& profile) {
  const checker::Census& census = profile.census;
  section.fields["profile"] = {{"examined", census.examined},
                               {"parts", Json::array()},
                               {"levels", Json::array()},
                               {"growth", rounded(profile.growth)},
                               {"advice", Json::array()}};
  for (std::size_t number = 0; number < census.parts.size(); ++number) {
    const StatePart& part = census.parts[number];
    if (number < most_parts_told) {
      section.caveats.push_back({Caveat::Kind::Multiplier, part_text(part), "/profile/parts"});
    }
    section.caveats.back().value.push_back({{"kind", words_for(part.kind).in_json},
                                            {"name", part.name},
                                            {"factor", rounded(part.factor)},
                                            {"values", part.values}});
  }
  if (!census.level_sizes.empty()) {
    section.caveats.push_back(
        {Caveat::Kind::Growth, levels_text(profile), "/profile/levels", census.level_sizes});
  }
  for (const std::string& advice : profile.advice) {
    section.caveats.push_back({Caveat::Kind::Advice, advice, "/profile/advice", Json::array({advice})});
  }
}

}  // namespace trawl::reports
