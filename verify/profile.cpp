// Advice goes to the parts that multiply the states most. Which setting decides the size of a part is found
// by compiling the model with that setting lowered, so only settings that the model accepts are advised.
#include "verify/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "checker/profile/state_parts.h"
#include "support/diagnostic.h"

namespace trawl::verify {
namespace {

using checker::PartKind;
using checker::StatePart;

constexpr std::size_t most_advice = 3;
constexpr std::size_t most_constants_tried = 8;
constexpr std::size_t levels_for_growth = 4;

double growth_of(const std::vector<std::uint64_t>& sizes) {
  if (sizes.size() < 2) {
    return 1;
  }
  const std::size_t steps = std::min(levels_for_growth, sizes.size() - 1);
  const double ratio =
      static_cast<double>(sizes.back()) / static_cast<double>(sizes[sizes.size() - 1 - steps]);
  return std::pow(ratio, 1 / static_cast<double>(steps));
}

using Widths = std::map<std::string, std::size_t>;

Widths widths_in(const ir::Program& program) {
  Widths widths;
  for (const ir::Variable& variable : program.variables) {
    widths[checker::path_of(variable)] += variable.type->bits;
  }
  return widths;
}

/// A smaller setting, and the bits that each variable has with it.
struct Trial {
  model::Definition setting;
  Widths widths;
};

class Adviser {
 public:
  Adviser(const CheckRequest& request, const model::CompileOptions& options, const model::Model& model)
      : request_(request), options_(options), model_(model), widths_(widths_in(model.program)) {}

  std::vector<std::string> run(const std::vector<StatePart>& parts) {
    advise_on_reductions();
    for (auto part = parts.begin(); part != parts.end() && advice_.size() < most_advice; ++part) {
      advice_.push_back(advice_on(*part));
    }
    advice_.resize(std::min(advice_.size(), most_advice));
    return std::move(advice_);
  }

 private:
  /// These come first, since they lose no behaviour.
  void advise_on_reductions() {
    for (const auto& [type, ordered_by] : model_.program.symmetric_types) {
      if (type->count() < 2 || (request_.search.symmetry && !ordered_by)) {
        continue;
      }
      advice_.push_back(request_.search.symmetry
                            ? fmt::format("Make the order of the loop at {} not matter, so that symmetry can "
                                          "apply to {}.",
                                          ordered_by->place(), type->name)
                            : "Leave out --symmetry off.");
      return;
    }
  }

  [[nodiscard]] std::optional<Trial> trial_of(model::Definition setting) const try {
    model::Settings settings = request_.settings;
    std::erase_if(settings.definitions,
                  [&](const model::Definition& each) { return each.name == setting.name; });
    settings.definitions.push_back(setting);
    return Trial{std::move(setting), widths_in(model::compile(request_.source, settings, options_).program)};
  } catch (const InputError&) {
    return std::nullopt;
  }

  /// Halving a range is sure to take a bit off it. The model's own constants come before the parameters of
  /// its components, several of which may have to agree.
  void try_constants() {
    std::vector<model::Definition> settings;
    for (const model::Bound& bound : model_.bounds) {
      std::int64_t value = 0;
      std::from_chars(bound.value.data(), bound.value.data() + bound.value.size(), value);
      if (bound.kind == model::BoundKind::Constant && value > 1) {
        settings.push_back({bound.name, std::to_string(value / 2)});
      }
    }
    std::ranges::stable_sort(
        settings, {}, [](const model::Definition& each) { return std::ranges::count(each.name, '.'); });
    settings.resize(std::min(settings.size(), most_constants_tried));
    trials_.emplace();
    for (const model::Definition& setting : settings) {
      if (std::optional<Trial> trial = trial_of(setting)) {
        trials_->push_back(std::move(*trial));
      }
    }
  }

  [[nodiscard]] std::size_t bits_saved(const Trial& trial, const StatePart& part) const {
    std::size_t saved = 0;
    for (const std::string& name : part.variables) {
      const auto width = [&](const Widths& widths) { return widths.contains(name) ? widths.at(name) : 0; };
      saved += width(widths_) - std::min(width(widths_), width(trial.widths));
    }
    return saved;
  }

  /// The flag, not yet advised, that takes most from the part.
  std::optional<std::string> smaller_constant(const StatePart& part) {
    if (!trials_) {
      try_constants();
    }
    const auto best =
        std::ranges::max_element(*trials_, {}, [&](const Trial& trial) { return bits_saved(trial, part); });
    if (best == trials_->end() || bits_saved(*best, part) == 0) {
      return std::nullopt;
    }
    std::string flag = fmt::format("-D {}={}", best->setting.name, best->setting.value);
    trials_->erase(best);
    return flag;
  }

  /// A cache's parameter is set on the nearest component around it that has one of that name.
  [[nodiscard]] std::optional<std::string> cache_flag(const StatePart& part, const char* parameter,
                                                      const char* value) const {
    for (std::string path = part.name + "."; !path.empty();) {
      if (const std::optional<Trial> trial = trial_of({path + parameter, value})) {
        return bits_saved(*trial, part) == 0
                   ? std::nullopt
                   : std::optional(fmt::format("-D {}{}={}", path, parameter, value));
      }
      path.erase(path.rfind('.', path.size() - 2) + 1);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string advice_on_cache(const StatePart& part) const {
    if (const std::optional<std::string> flag = cache_flag(part, "lag", "1")) {
      return fmt::format("Let fewer events wait for the cache {}, with {}.", part.name, *flag);
    }
    const std::optional<std::string> flag = cache_flag(part, "cached", "false");
    return flag
               ? fmt::format("If no bug can come of {} being out of date, drop that cache with {}.",
                             part.name, *flag)
               : fmt::format("Write less often, and fewer fields, to the objects that {} caches.", part.name);
  }

  [[nodiscard]] std::string advice_on_fault(const StatePart& part) const {
    if (std::ranges::count(model_.program.faults, part.name) == 0) {
      return "Lower --faults, or give each kind of fault a variant of its own.";
    }
    return fmt::format("Check {0} in a variant of its own, and elsewhere lower it, as with -D {0}={1}.",
                       part.name, part.values - 2);
  }

  std::string advice_on(const StatePart& part) {
    switch (part.kind) {
      case PartKind::Cache:
        return advice_on_cache(part);
      case PartKind::Fault:
        return advice_on_fault(part);
      case PartKind::Zones:
        return "Fix some symbolic values with -D or narrow their ranges, and let fewer timers run at once.";
      default:
        break;
    }
    if (const std::optional<std::string> flag = smaller_constant(part)) {
      return fmt::format("Make {} smaller, with {}.", part.name, *flag);
    }
    switch (part.kind) {
      case PartKind::Action:
        return fmt::format("Let {} pause less often, or keep less in its locals while it does.", part.name);
      case PartKind::Timer:
        return fmt::format("Count {} in larger units, or stop it while nothing waits for it.", part.name);
      case PartKind::Component:
        return fmt::format("Give {} fewer objects, or fewer values in their fields.", part.name);
      default:
        return fmt::format("Give {} fewer values, or reset it when it no longer matters.", part.name);
    }
  }

  const CheckRequest& request_;
  const model::CompileOptions& options_;
  const model::Model& model_;
  Widths widths_;
  /// With each constant lowered, once some part has needed that.
  std::optional<std::vector<Trial>> trials_;
  std::vector<std::string> advice_;
};

}  // namespace

std::shared_ptr<const Profile> profile_of(const CheckRequest& request, const model::CompileOptions& options,
                                          const model::Model& model, const checker::SearchResult& result) {
  if (!result.census || result.census->examined == 0) {
    return nullptr;
  }
  return std::make_shared<const Profile>(Profile{*result.census, growth_of(result.census->level_sizes),
                                                 Adviser(request, options, model).run(result.census->parts)});
}

}  // namespace trawl::verify
