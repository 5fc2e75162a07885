// Each question is put to the cheapest model first, in which the controller reads live. Its runs are runs of
// the model with caches too, and only an exhausted search of that one says that there is none.
#include "cluster/history/search/inquiry.h"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/history/search/departures.h"
#include "cluster/history/search/retell.h"
#include "cluster/history/search/search.h"
#include "cluster/history/search/write_model.h"

namespace trawl::cluster::history {
namespace {

constexpr int most_faults = 6;
constexpr std::uint64_t departure_share = 20;
constexpr std::uint64_t first_try_share = 40;
constexpr std::size_t long_history = 100;

using Candidates = std::vector<Candidate>;

/// An attempt, with the model in which it was made.
struct Finding {
  Attempt attempt;
  std::shared_ptr<const model::Model> model;

  [[nodiscard]] bool explains() const { return attempt.ending == Ending::Explained; }
};

class Inquiry {
 public:
  Inquiry(const Script& script, const ConformOptions& options)
      : script_(script),
        options_(options),
        source_(model::make_source("history.trawl", write_model(script))) {}

  WorkloadReport run() && {
    report_ = {.name = script_.name, .events = script_.events.size(), .model = source_->text()};
    const Finding healthy = find({}, 0, options_.max_states);
    Story story = retell(healthy.model->program, healthy.attempt.path, script_);
    report_.run = std::move(story.run);
    report_.assumptions = std::move(story.assumptions);
    report_.shown = healthy.attempt.shown;
    if (healthy.explains()) {
      return std::move(report_);
    }
    const Event& obstacle = obstacle_of(healthy.attempt);
    report_.obstacle = {obstacle.place, obstacle.text};
    find_causes(healthy.attempt);
    if (healthy.attempt.ending == Ending::Stopped) {
      report_.verdict = Verdict::Incomplete;
      report_.reason = healthy.attempt.reason;
    } else {
      report_.verdict = report_.causes.empty() ? Verdict::Unexplained : Verdict::Departure;
    }
    return std::move(report_);
  }

 private:
  /// Of events whose order is unknown, a creation is named first, since the others may only follow from it.
  [[nodiscard]] const Event& obstacle_of(const Attempt& attempt) const {
    const Event& first = script_.events[attempt.next.front()];
    const auto creation = std::ranges::find_if(attempt.next, [&](std::size_t number) {
      const Event& event = script_.events[number];
      return event.what == What::Created && event.window.closes == first.window.closes && !event.stream;
    });
    return creation == attempt.next.end() ? first : script_.events[*creation];
  }

  std::shared_ptr<const model::Model> model_of(const Candidates& departures, bool is_cached) {
    model::Settings settings;
    std::vector<model::Definition>& definitions = settings.definitions;
    definitions = {{"cached", is_cached ? "true" : "false"}};
    if (script_.shows_status) {
      definitions.push_back({"Kubelets.failed_probe", std::to_string(script_.events.size())});
    }
    std::string key = definitions.front().value;
    for (const Candidate& departure : departures) {
      key += departure.text;
      std::ranges::copy(departure.settings, std::back_inserter(definitions));
      for (const std::string& fault : departure.faults) {
        definitions.push_back({fault, std::to_string(most_faults)});
      }
    }
    std::shared_ptr<const model::Model>& model = models_[key];
    if (!model) {
      model = std::make_shared<model::Model>(model::compile(source_, settings, {model::TimeChoice::Ticks}));
    }
    return model;
  }

  /// The scheduler may have decided early for a pod that it could not bind later, and for those that were
  /// waiting beside it. Returns whether that is news.
  bool decide_early(const std::set<std::size_t>& refused) {
    std::vector<std::pair<std::size_t, std::size_t>> waits(script_.pods.size());
    for (std::size_t number = 0; number < script_.events.size(); ++number) {
      const Event& event = script_.events[number];
      if (event.what == What::Bound) {
        waits[event.object] = {event.previous ? script_.events[*event.previous].after : 0, number + 1};
      }
    }
    const bool interact =
        !script_.scarce.empty() || std::ranges::any_of(script_.shapes, [](const Shape& shape) {
          const PodSpec& spec = shape.spec;
          return !spec.spread.empty() || !spec.affinity.empty() || !spec.anti_affinity.empty() ||
                 !spec.host_ports.empty();
        });
    const std::size_t known = decided_early_.size();
    for (const std::size_t pod : refused) {
      for (std::size_t other = 0; other < waits.size(); ++other) {
        if (other == pod ||
            (interact && waits[other].first < waits[pod].second && waits[pod].first < waits[other].second)) {
          decided_early_.insert(other);
        }
      }
    }
    return decided_early_.size() > known;
  }

  Finding attempt(const Candidates& departures, Tactics tactics) {
    Finding finding{.model = model_of(departures, tactics.is_cached)};
    tactics.deadline = options_.deadline;
    tactics.interrupt = options_.interrupt;
    tactics.has_rivals =
        std::ranges::any_of(departures, [](const Candidate& each) { return !each.settings.empty(); });
    do {
      tactics.decided_early = decided_early_;
      finding.attempt = search(finding.model->program, script_, tactics);
      report_.states += finding.attempt.states;
    } while (!finding.explains() && script_.shows_status && decide_early(finding.attempt.refused));
    return finding;
  }

  Finding find(const Candidates& departures, int faults, std::uint64_t budget) {
    const bool needs_cache = std::ranges::any_of(departures, &Candidate::needs_cache);
    const bool has_controller = script_.workload.kind != WorkloadKind::Pod;
    // Where readiness is unseen and the order loose, a stale view is one of the orders.
    // That does not go for rivals, each of which has its own view.
    const bool has_copies =
        std::ranges::any_of(departures, [](const Candidate& each) { return !each.settings.empty(); });
    const bool is_cached = needs_cache || ((script_.shows_status || has_copies) && has_controller);
    const std::uint64_t small = std::min(
        budget, (script_.shows_status ? budget / first_try_share : budget / 4) + 10 * script_.events.size());
    Finding first = attempt(departures, {.is_cached = needs_cache,
                                         .most_faults = faults,
                                         .starts_pods_early = true,
                                         .max_states = needs_cache ? budget : small});
    const bool is_same_model = is_cached == needs_cache;
    if (first.explains() || first.attempt.is_final ||
        (is_same_model && (first.attempt.ending == Ending::Exhausted || needs_cache))) {
      return first;
    }
    const Finding second =
        attempt(departures, {.is_cached = is_cached, .most_faults = faults, .max_states = budget});
    return second.attempt.ending == Ending::Stopped && first.attempt.shown > second.attempt.shown
               ? Finding{{.ending = Ending::Stopped,
                          .reason = second.attempt.reason,
                          .path = first.attempt.path,
                          .shown = first.attempt.shown,
                          .next = first.attempt.next},
                         first.model}
               : second;
  }

  /// With as few faults as the budget lets it find.
  Finding find_fewest(const Candidates& departures) {
    // The states of a long history are larger, and slower to make.
    const std::uint64_t budget =
        options_.max_states / departure_share / (script_.events.size() > long_history ? 2 : 1);
    int least = 0;
    for (const Candidate& departure : departures) {
      least += static_cast<int>(departure.faults.size());
    }
    Finding best = find(departures, least, budget);
    const bool is_lost = best.attempt.ending == Ending::Stopped && best.attempt.shown <= report_.shown;
    if (best.explains() || least == 0 || (is_lost && script_.events.size() > long_history)) {
      return best;
    }
    best = find(departures, most_faults, budget);
    while (best.explains() && best.attempt.faults > least + 1) {
      Finding fewer = find(departures, best.attempt.faults - 1, budget);
      if (!fewer.explains()) {
        break;
      }
      best = std::move(fewer);
    }
    return best;
  }

  void add_cause(const Candidates& departures, const Finding& finding) {
    Story story = retell(finding.model->program, finding.attempt.path, script_);
    Cause cause{.run = std::move(story.run)};
    for (const Candidate& departure : departures) {
      const std::string fault = departure.faults.empty() ? "" : departure.faults.front();
      const int count =
          fault.empty() ? departure.extra_copies : story.faults[fault.substr(fault.rfind('.') + 1)];
      const std::string times = fault.empty() || count == 1 ? "" : fmt::format(" ({} times)", count);
      if (count > 0) {
        cause.departures.push_back({departure.name, count, departure.text + times});
      }
    }
    if (!cause.departures.empty()) {
      report_.causes.push_back(std::move(cause));
    }
  }

  /// Tries each candidate on top of `given`. Returns the one that gets furthest, if it gets further.
  std::optional<std::pair<Candidate, Attempt>> try_each(const Candidates& given, const Attempt& stuck) {
    std::optional<std::pair<Candidate, Attempt>> furthest;
    std::set<std::string> explaining;
    for (const Candidate& candidate : candidates_for(script_, stuck.next)) {
      const bool is_given = std::ranges::any_of(given, [&](const Candidate& each) {
        return each.name == candidate.name || each.name == candidate.widens || each.widens == candidate.name;
      });
      if (is_given || explaining.contains(candidate.widens) ||
          (!candidate.narrows.empty() && (!given.empty() || !explaining.contains(candidate.narrows)))) {
        continue;
      }
      Candidates departures = given;
      departures.push_back(candidate);
      Finding finding = find_fewest(departures);
      if (finding.explains()) {
        explaining.insert(candidate.name);
        add_cause(departures, finding);
      } else if (finding.attempt.shown > (furthest ? furthest->second.shown : stuck.shown)) {
        furthest = {candidate, finding.attempt};
      }
      if (finding.attempt.ending == Ending::Stopped) {
        undecided_.insert(candidate.name);
      }
    }
    std::erase_if(undecided_, [&](const std::string& name) { return explaining.contains(name); });
    return furthest;
  }

  void find_causes(const Attempt& healthy) {
    const auto furthest = try_each({}, healthy);
    if (report_.causes.empty() && furthest) {
      try_each({furthest->first}, furthest->second);
    }
    report_.undecided.assign(undecided_.begin(), undecided_.end());
    std::ranges::stable_sort(report_.causes, {}, [](const Cause& cause) {
      int size = 0;
      for (const Departure& departure : cause.departures) {
        size += departure.count;
      }
      return size;
    });
  }

  const Script& script_;
  const ConformOptions& options_;
  model::SourcePtr source_;
  std::map<std::string, std::shared_ptr<const model::Model>> models_;
  std::set<std::size_t> decided_early_;
  std::set<std::string> undecided_;
  WorkloadReport report_;
};

}  // namespace

WorkloadReport inquire(const Script& script, const ConformOptions& options) {
  return Inquiry(script, options).run();
}

}  // namespace trawl::cluster::history
