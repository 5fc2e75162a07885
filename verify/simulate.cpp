// Runs are numbered, and each depends on the seed and its number alone. Threads take a batch of them in any
// order; their results are then counted in order, as if one thread had taken them.
#include "verify/simulate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <limits>
#include <memory>

#include "checker/explore/watchdog.h"
#include "checker/explore/workers.h"
#include "checker/symbolic/assignments.h"
#include "counterexamples/simulation/bad_loop.h"
#include "counterexamples/simulation/shorten.h"
#include "counterexamples/simulation/walker.h"
#include "verify/substance.h"
#include "verify/traces.h"
#include "verify/users.h"
#include "verify/verdicts.h"

namespace trawl::verify {
namespace {

using counterexamples::Counterexample;
using counterexamples::RandomWalker;

constexpr std::uint64_t default_states = 1'000'000;
constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();
/// Runs that share their symbolic values, for which the model is compiled once.
constexpr std::uint64_t group_size = 32;
constexpr std::uint64_t least_groups_in_batch = 8;

/// The model with its values fixed: as it is, and then with the observer of each timed property.
struct FixedModel {
  ir::Arguments values;
  std::vector<std::shared_ptr<const model::Model>> models;
  std::vector<std::unique_ptr<RandomWalker>> walkers;
};

struct Violation {
  /// Among the report's properties.
  std::size_t property = 0;
  std::shared_ptr<const model::Model> model;
  Counterexample counterexample;
};

struct RunResult {
  bool is_whole = false;
  std::uint64_t states = 0;
  std::uint64_t depth = 0;
  std::vector<CutReport> cuts;
  std::vector<Violation> violations;
};

class Simulator {
 public:
  Simulator(const CheckRequest& request, const model::Model& model, const SimulationOptions& options)
      : request_(request),
        options_(options),
        model_(model),
        watchdog_(request.search),
        workers_(request.search.threads),
        fixed_models_(workers_.count()) {
    const checker::Limits& limits = request.search.limits;
    most_states_ = limits.states.value_or(options.runs || limits.deadline ? unlimited : default_states);
  }

  CheckReport run() {
    require_substance(model_.program);
    report_ = {.model = request_.source->path(),
               .variant = request_.settings.variant,
               .bounds = model_.bounds,
               .omissions = Omissions::of(model_),
               .warnings = warnings_of_idle_modules(model_.program),
               .simulation = Simulation{options_.seed}};
    for (const ir::Property& property : model_.program.properties) {
      report_.properties.push_back(blank_report(&property));
    }
    report_.properties.push_back(blank_report(nullptr));
    while (!is_over()) {
      run_batch();
    }
    conclude();
    return std::move(report_);
  }

 private:
  [[nodiscard]] std::uint64_t runs() const { return report_.simulation->runs; }

  [[nodiscard]] bool has_its_answer() const {
    const auto is_violated = [](const PropertyReport& each) { return each.verdict == Verdict::Violated; };
    if (!request_.search.keep_going) {
      return std::ranges::any_of(report_.properties, is_violated);
    }
    return report_.states >= request_.search.ends_when_answered_past.value_or(unlimited) &&
           std::all_of(report_.properties.begin(), report_.properties.end() - 1, is_violated);
  }

  [[nodiscard]] bool has_enough() const {
    return runs() >= options_.runs.value_or(unlimited) || report_.states >= most_states_ || has_its_answer();
  }

  [[nodiscard]] bool is_wanted(const std::string& property) const {
    return report_.find(property)->verdict != Verdict::Violated &&
           std::ranges::count(request_.search.excused, property) == 0;
  }

  [[nodiscard]] bool is_over() const { return has_enough() || watchdog_.stopped(); }

  [[nodiscard]] std::uint64_t seed_of(std::uint64_t number) const {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    return options_.seed * golden_ratio + number;
  }

  void run_batch() {
    const std::uint64_t first = runs();
    const std::uint64_t groups = std::max<std::uint64_t>(least_groups_in_batch, 2 * workers_.count());
    const std::vector<ir::Arguments> values =
        model_.program.unknowns.empty()
            ? std::vector<ir::Arguments>(groups)
            : checker::symbolic::random_assignments(model_.program, ~seed_of(0) + first / group_size, groups);
    std::vector<RunResult> results(std::min(groups * group_size, options_.runs.value_or(unlimited) - first));
    std::atomic<std::uint64_t> last_needed = unlimited;
    workers_.share(0, results.size(), [&](unsigned worker, std::uint64_t begin, std::uint64_t end) {
      for (std::uint64_t run = begin; run < end && run <= last_needed && !watchdog_.stopped(); ++run) {
        results[run] = walk(model_for(worker, values[run / group_size]), first + run);
        if (!results[run].violations.empty() && !request_.search.keep_going) {
          last_needed = std::min(last_needed.load(), run);
        }
      }
      return true;
    });
    for (std::size_t run = 0; run < results.size() && !has_enough(); ++run) {
      count(results[run]);
    }
    watchdog_.report_states(std::min(report_.states, most_states_));
    watchdog_.report_depth(report_.depth);
  }

  FixedModel& model_for(unsigned worker, const ir::Arguments& values) {
    FixedModel& fixed_model = fixed_models_[worker];
    if (!fixed_model.models.empty() && fixed_model.values == values) {
      return fixed_model;
    }
    fixed_model.walkers.clear();
    fixed_model = {values};
    const CheckRequest fixed = with_values(request_, model_.program, values);
    const auto add = [&](const std::optional<std::string>& monitor) {
      fixed_model.models.push_back(std::make_shared<const model::Model>(
          model::compile(fixed.source, fixed.settings, {fixed.time, monitor})));
      fixed_model.walkers.push_back(
          std::make_unique<RandomWalker>(fixed_model.models.back()->program, watchdog_.flag()));
    };
    add(std::nullopt);
    for (const ir::Property& property : model_.program.properties) {
      if (property.needs_monitor) {
        add(property.name);
      }
    }
    return fixed_model;
  }

  [[nodiscard]] RunResult walk(FixedModel& fixed_model, std::uint64_t number) const {
    RunResult result;
    for (std::size_t way = 0; way < fixed_model.models.size(); ++way) {
      const ir::Program& program = fixed_model.models[way]->program;
      counterexamples::Walk walk = fixed_model.walkers[way]->walk(
          seed_of(number), std::min(options_.depth, most_states_), request_.search.keep_going);
      result.states += walk.path.moves.size() + 1;
      result.depth = std::max<std::uint64_t>(result.depth, walk.path.moves.size());
      for (const auto& [site, count] : walk.cuts) {
        const ir::Site& cut = program.sites[site];
        add_cut(result.cuts, {cut.text, count, cut.allowed, cut.span.place()});
      }
      look_for_loops(program, walk);
      for (std::optional<Counterexample>& found : walk.violations) {
        if (!found) {
          continue;
        }
        const ir::Property* broken = found->claim.property;
        const PropertyReport* property = report_.find(broken == nullptr ? "no_errors" : broken->name);
        if (is_wanted(property->name)) {
          result.violations.push_back({static_cast<std::size_t>(property - report_.properties.data()),
                                       fixed_model.models[way], std::move(*found)});
        }
      }
    }
    result.is_whole = !watchdog_.stopped();
    return result;
  }

  void look_for_loops(const ir::Program& program, counterexamples::Walk& walk) const {
    for (std::size_t number = 0; number < program.properties.size(); ++number) {
      const ir::Property& property = program.properties[number];
      if (property.kind == ir::PropertyKind::Progress && !walk.violations[number] &&
          is_wanted(property.name)) {
        walk.violations[number] =
            counterexamples::find_bad_loop(program, property, walk.path, walk.states, watchdog_.flag());
      }
    }
  }

  void count(RunResult& result) {
    report_.simulation->runs += result.is_whole || !result.violations.empty() ? 1 : 0;
    report_.states += result.states;
    report_.depth = std::max(report_.depth, result.depth);
    for (const CutReport& cut : result.cuts) {
      add_cut(report_.cuts, cut);
    }
    for (Violation& violation : result.violations) {
      PropertyReport& property = report_.properties[violation.property];
      if (property.verdict != Verdict::Violated) {
        property.verdict = Verdict::Violated;
        Counterexample found = std::move(violation.counterexample);
        if (options_.shortens) {
          found = shorten(violation.model->program, std::move(found), request_.search.limits.interrupt);
        }
        attach_trace(request_, *violation.model, found, property);
      }
    }
  }

  void conclude() {
    for (PropertyReport& property : report_.properties) {
      if (property.kind == "reachable") {
        property.reason = "a simulation cannot judge 'reachable'";
        report_.simulation->not_judged.push_back(property.name);
      } else if (property.verdict != Verdict::Violated) {
        property.reason = "no run violated it";
      }
    }
    report_.ended_by_choice = has_its_answer();
    report_.incomplete_because.push_back(
        fmt::format("a simulation tries only some runs, here {} with --seed {}", runs(), options_.seed));
    if (const std::optional<checker::Stop> stop = watchdog_.reason(); stop && !has_enough()) {
      report_.incomplete_because.push_back(why_stopped(*stop));
    }
  }

  const CheckRequest& request_;
  const SimulationOptions& options_;
  const model::Model& model_;
  checker::Watchdog watchdog_;
  checker::Workers workers_;
  std::vector<FixedModel> fixed_models_;
  std::uint64_t most_states_ = 0;
  CheckReport report_;
};

}  // namespace

CheckReport simulate(const CheckRequest& request, const SimulationOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  CheckReport report = search_with_users(
      request, model::compile(request.source, request.settings, {model::TimeChoice::Constraints}),
      [&](const CheckRequest& asked, const model::Model& model) {
        return Simulator(asked, model, options).run();
      });
  report.verdict = overall_verdict(report);
  assert(report.verdict != Verdict::Holds);
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

}  // namespace trawl::verify
