// A best-first search: the state that has shown the most events comes first, and of those the one with the
// fewest hidden steps since its last event. The model drops every write that is not an event that can come
// next.
//
// Three reductions keep it small, and none loses an explanation.
// - What a kubelet or the scheduler remembers of one pod matters to no other step, so their hidden steps are
//   taken just before the event that needs them, and one way of showing it is enough. `decided_early` lists
//   the exceptions.
// - A controller that reads from a cache can always take its hidden steps later, since the cache can wait. So
//   they are tried only where the controller may be the one to show an event.
// - For the same reason, a request that is under way and is the next event is made at once.
#include "cluster/conform/search/search.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <queue>
#include <unordered_set>

#include "cluster/conform/search/processes.h"
#include "counterexamples/replay/stepper.h"

namespace trawl::cluster::conform {
namespace {

using ir::Bits;
using model::End;

constexpr std::size_t most_bytes = std::size_t{2} << 30;
/// What a step adds to the cost by which states with as many events are ordered.
constexpr int step_cost = 2;
constexpr int guess_cost = 5;
constexpr int last_resort_cost = 1000;

/// A state, and the steps that lead to it from another.
struct Stride {
  Bits state;
  std::vector<ir::Move> moves;
  int faults = 0;
};

struct Visit {
  Stride stride;
  const Visit* parent = nullptr;
  std::size_t shown = 0;
  int cost = 0;
};

/// A state is expanded in stages, each only once the search has come back to it.
enum class ExpansionStage : std::uint8_t { Events, HiddenSteps, LastResorts };

struct Task {
  const Visit* visit = nullptr;
  ExpansionStage stage = ExpansionStage::Events;
  int cost = 0;
  std::size_t serial = 0;

  bool operator<(const Task& other) const {
    return std::tuple(visit->shown, other.cost, other.serial) < std::tuple(other.visit->shown, cost, serial);
  }
};

/// Hashes and compares states by the bits that can matter.
class Likeness {
 public:
  /// A rolling update reads only how many pods its sets report as available, not how many they report in all.
  Likeness(const ir::Program& program, const Timeline& timeline)
      : mask_(program.state_words(), ~ir::Word{0}) {
    const auto reported = std::ranges::find(program.variables, "reported", &ir::Variable::name);
    if (reported == program.variables.end() || timeline.workload.strategy == Strategy::Recreate) {
      return;
    }
    const ir::Type& status = *reported->type->element;
    const model::Field& replicas = *status.find_field("replicas");
    for (std::size_t revision = 0; revision < timeline.revisions; ++revision) {
      model::clear_bits(mask_.data(), reported->offset + revision * status.bits + replicas.offset,
                        replicas.type->bits);
    }
  }

  std::size_t operator()(const Bits* state) const {
    constexpr ir::Word odd = 0x9E3779B97F4A7C15;
    ir::Word hash = 0;
    for (std::size_t word = 0; word < mask_.size(); ++word) {
      hash = (std::rotl(hash, 23) ^ ((*state)[word] & mask_[word])) * odd;
    }
    return hash;
  }

  bool operator()(const Bits* first, const Bits* second) const {
    for (std::size_t word = 0; word < mask_.size(); ++word) {
      if ((((*first)[word] ^ (*second)[word]) & mask_[word]) != 0) {
        return false;
      }
    }
    return true;
  }

 private:
  Bits mask_;
};

class Search {
 public:
  Search(const ir::Program& program, const Timeline& timeline, const Tactics& tactics)
      : program_(program),
        timeline_(timeline),
        tactics_(tactics),
        processes_(processes_of(program, timeline)),
        stepper_(program),
        known_ways_(timeline.events.size()),
        seen_(0, Likeness(program, timeline), Likeness(program, timeline)) {}

  Attempt run() && {
    start();
    while (!tasks_.empty() && best_->shown < timeline_.events.size() && !attempt_.is_final && has_budget()) {
      const Task task = tasks_.top();
      tasks_.pop();
      if (task.stage == ExpansionStage::Events) {
        try_events(*task.visit);
      } else if (task.stage == ExpansionStage::HiddenSteps) {
        try_hidden_steps(*task.visit);
      } else {
        try_last_resorts(*task.visit);
      }
    }
    return conclude();
  }

 private:
  void start() {
    Stride first{program_.blank_state};
    model::Choices choices;
    const model::Outcome outcome = stepper_.interpreter().run(program_.init, {}, first.state.data(), choices);
    if (outcome.end != End::Done) {
      throw std::logic_error("the history cannot start: " +
                             program_.sites[outcome.site].describe(outcome.value));
    }
    attempt_.path.init_choices = choices.values();
    take_all(processes_.first_lists, first);
    for (const PodProcesses& pod : timeline_.shows_status ? processes_.pods : std::vector<PodProcesses>()) {
      take_all(pod.starts, first);
    }
    add(nullptr, std::move(first), 0);
  }

  bool has_budget() {
    const std::size_t visit_bytes = program_.state_words() * sizeof(ir::Word) + 2 * sizeof(Visit);
    if (visits_.size() > tactics_.max_states) {
      attempt_.reason = "the budget of states is spent";
    } else if (visits_.size() * visit_bytes > most_bytes) {
      attempt_.reason = fmt::format("the search has filled {} GiB", most_bytes >> 30);
    } else if (tactics_.interrupt != nullptr && *tactics_.interrupt) {
      attempt_.reason = "the search was interrupted";
    } else if (tactics_.deadline && std::chrono::steady_clock::now() > *tactics_.deadline) {
      attempt_.reason = "the time is up";
    } else {
      return true;
    }
    return false;
  }

  Attempt conclude() {
    if (best_->shown == timeline_.events.size()) {
      attempt_.ending = Ending::Explained;
    } else if (!attempt_.reason.empty() && !attempt_.is_final) {
      attempt_.ending = Ending::Stopped;
    }
    std::vector<ir::Move>& moves = attempt_.path.moves;
    for (const Visit* visit = best_; visit != nullptr; visit = visit->parent) {
      moves.insert(moves.end(), visit->stride.moves.rbegin(), visit->stride.moves.rend());
    }
    std::ranges::reverse(moves);
    attempt_.shown = best_->shown;
    attempt_.faults = best_->stride.faults;
    attempt_.next = open_events(best_->stride.state);
    attempt_.states = visits_.size();
    return std::move(attempt_);
  }

  [[nodiscard]] bool is_shown(const Bits& state, std::size_t event) const {
    return model::read_bits(state.data(), processes_.shown_offset + event, 1) != 0;
  }

  [[nodiscard]] std::size_t count_shown(const Bits& state) const {
    return model::count_ones(state.data(), processes_.shown_offset, timeline_.events.size());
  }

  /// Those that wait for no other event.
  [[nodiscard]] std::vector<std::size_t> open_events(const Bits& state) const {
    std::vector<std::size_t> open;
    std::optional<std::size_t> first;
    const auto is_past = [&](std::optional<std::size_t> event) { return !event || is_shown(state, *event); };
    for (std::size_t number = 0; number < timeline_.events.size(); ++number) {
      if (is_shown(state, number)) {
        continue;
      }
      first = first.value_or(number);
      const Event& event = timeline_.events[number];
      if (event.after <= first && is_past(event.previous) && is_past(event.predecessor)) {
        open.push_back(number);
      }
    }
    // Events that wait for each other are where the history fails.
    return open.empty() && first ? std::vector{*first} : open;
  }

  /// Calls `take` with each path of the instance that changes the state, until it returns false.
  template <typename Take>
  void for_each_step(ir::InstanceId instance, const Stride& from, Take take) {
    const ir::Arguments& arguments = program_.instances[instance].arguments;
    const ir::Action& action = program_.action_of(instance);
    model::Interpreter& interpreter = stepper_.interpreter();
    if (!is_done(interpreter.evaluate(action.guard, arguments, from.state.data()))) {
      return;
    }
    model::Choices choices;
    do {
      Bits next = from.state;
      const model::Outcome outcome = interpreter.run(action.body, arguments, next.data(), choices);
      if (!is_done(outcome) || next == from.state) {
        continue;
      }
      // The budget of failed probes is only there to allow them.
      const bool is_fault = outcome.injected && performer_of(action) != Performer::Kubelet;
      Stride stride{std::move(next), from.moves, from.faults + (is_fault ? 1 : 0)};
      stride.moves.push_back({instance, choices.values()});
      if (stride.faults <= tactics_.most_faults && !take(std::move(stride))) {
        return;
      }
    } while (choices.advance());
  }

  /// A path that is cut or fails might have been the explanation.
  bool is_done(const model::Outcome& outcome) {
    if (outcome.end == End::Failed || outcome.end == End::Cut) {
      const ir::Site& site = program_.sites[outcome.site];
      attempt_.reason =
          fmt::format("the model stops at {}: {}", site.span.place(), site.describe(outcome.value));
    }
    return outcome.end == End::Done;
  }

  /// Takes the first path of each instance that has one.
  void take_all(const Instances& instances, Stride& stride) {
    for (const ir::InstanceId instance : instances) {
      std::optional<Stride> next;
      for_each_step(instance, stride, [&](Stride step) {
        next = std::move(step);
        return false;
      });
      if (next) {
        stride = std::move(*next);
      }
    }
  }

  static Stride stand_at(const Visit& visit) { return {visit.stride.state, {}, visit.stride.faults}; }

  /// Takes the kubelet's steps that can do no harm by coming at once: an unreported start, and an unseen end.
  void settle(const Visit* parent, Stride& stride) {
    if (!timeline_.shows_status) {
      for (const PodProcesses& pod : processes_.pods) {
        take_all(pod.stops, stride);
      }
      return;
    }
    if (parent == nullptr || count_shown(stride.state) == parent->shown) {
      return;
    }
    for (const std::size_t number : open_events(parent->stride.state)) {
      const Event& event = timeline_.events[number];
      if (event.is_about_pod() && is_shown(stride.state, number)) {
        take_all(processes_.pods[event.object].starts, stride);
      }
    }
  }

  /// `cost` is that of the stride, if it shows no event.
  void add(const Visit* parent, Stride stride, int cost) {
    settle(parent, stride);
    if (seen_.contains(&stride.state)) {
      return;
    }
    const std::size_t shown = count_shown(stride.state);
    const bool is_hidden = parent != nullptr && shown == parent->shown;
    const bool has_fault = parent != nullptr && stride.faults > parent->stride.faults;
    const int total = (is_hidden ? parent->cost + cost : 0) + (has_fault ? guess_cost : 0);
    const Visit& visit = visits_.emplace_back(std::move(stride), parent, shown, total);
    seen_.insert(&visit.stride.state);
    if (best_ == nullptr || shown > best_->shown) {
      best_ = &visit;
    }
    tasks_.push({&visit, ExpansionStage::Events, total, ++serial_});
  }

  void add_steps(const Visit& visit, const Instances& instances, int cost) {
    const Stride from = stand_at(visit);
    for (const ir::InstanceId instance : instances) {
      for_each_step(instance, from, [&](Stride stride) {
        add(&visit, std::move(stride), cost);
        return true;
      });
    }
  }

  /// Whether the controller's hidden steps, or a user's act, must be tried before the event.
  [[nodiscard]] bool involves_controller(const Event& event) const {
    // The library's DaemonSet reads Nodes live.
    const bool is_watched =
        event.what == What::NodeChanged && timeline_.workload.kind == WorkloadKind::DaemonSet;
    return timeline_.is_for_controller(event) || event.actor == PodWriter::GarbageCollector || is_watched;
  }

  void try_events(const Visit& visit) {
    const std::vector<std::size_t> open = open_events(visit.stride.state);
    bool needs_controller = false;
    for (const std::size_t number : open) {
      const Event& event = timeline_.events[number];
      needs_controller = needs_controller || involves_controller(event);
      if (std::optional<Stride> stride = show(number, stand_at(visit))) {
        add(&visit, std::move(*stride), 0);
      } else {
        note_refusal(number, open.size() == 1 && event.after == number && visit.shown == number);
      }
    }
    const bool is_answered =
        needs_controller && try_requests(visit) && open.size() == 1 && !tactics_.has_rivals;
    if (!tactics_.is_cached || !timeline_.shows_status || (needs_controller && !is_answered)) {
      tasks_.push({&visit, ExpansionStage::HiddenSteps, visit.cost + 1, ++serial_});
    }
    if (!tactics_.is_cached || !tactics_.decided_early.empty() || visit.cost <= guess_cost) {
      tasks_.push({&visit, ExpansionStage::LastResorts, visit.cost + last_resort_cost, ++serial_});
    }
  }

  /// An event that every run meets with the same pods and nodes, and that depends on nothing else, ends the
  /// search.
  void note_refusal(std::size_t number, bool is_met_alike) {
    const Event& event = timeline_.events[number];
    if (event.what == What::Bound) {
      attempt_.refused.insert(event.object);
    }
    const bool has_alternative = involves_controller(event) || tactics_.most_faults > 0 ||
                                 (event.what == What::Bound && tactics_.decided_early.contains(event.object));
    attempt_.is_final = attempt_.is_final || (is_met_alike && timeline_.shows_status && !has_alternative);
  }

  /// Goes on with the syncs that are under way. Returns whether one showed an event.
  bool try_requests(const Visit& visit) {
    const Stride from = stand_at(visit);
    bool has_shown = false;
    for (const ir::InstanceId instance : processes_.controllers) {
      if (program_.pause_of(instance, from.state.data()) == 0) {
        continue;
      }
      for_each_step(instance, from, [&](Stride stride) {
        if (count_shown(stride.state) > visit.shown) {
          has_shown = true;
          add(&visit, std::move(stride), 0);
        }
        return true;
      });
    }
    return has_shown;
  }

  void try_hidden_steps(const Visit& visit) {
    add_steps(visit, processes_.controllers, step_cost);
    const bool may_guess = std::ranges::any_of(open_events(visit.stride.state), [&](std::size_t number) {
      const Event& event = timeline_.events[number];
      return timeline_.is_for_controller(event) &&
             (!timeline_.shows_sizes || tactics_.most_faults > 0 || event.what == What::Resized);
    });
    if (may_guess) {
      add_steps(visit, processes_.guesses, guess_cost);
    }
    for (const PodProcesses& pod :
         timeline_.shows_status ? std::span<const PodProcesses>() : processes_.pods) {
      add_steps(visit, pod.starts, tactics_.starts_pods_early ? -step_cost : step_cost);
      add_steps(visit, pod.exits, step_cost);
    }
  }

  void try_last_resorts(const Visit& visit) {
    for (const std::size_t number : open_events(visit.stride.state)) {
      add_steps(visit, processes_.excuses[number], 0);
    }
    for (const std::size_t pod : tactics_.decided_early) {
      add_steps(visit, processes_.pods[pod].decisions, step_cost);
    }
  }

  [[nodiscard]] Instances helpers_of(std::size_t number) const {
    const Event& event = timeline_.events[number];
    Instances helpers;
    if (event.what == What::Bound) {
      helpers = processes_.pods[event.object].bindings;
    } else if (event.what == What::Reported && event.actor != PodWriter::Outsider) {
      helpers = processes_.pods[event.object].reports;
    } else if (event.what == What::Stopped) {
      helpers = processes_.pods[event.object].stops;
    } else if (event.what == What::Deleted) {
      helpers = processes_.pods[event.object].evictions;
    }
    std::ranges::copy(processes_.plays[number], std::back_inserter(helpers));
    return helpers;
  }

  /// The way that last showed the event will nearly always do so again.
  std::optional<Stride> repeat_way(std::size_t number, Stride stride) {
    for (const ir::Move& move : known_ways_[number]) {
      model::Choices choices(move.choices);
      if (stepper_.step(move.instance, stride.state, choices).end != End::Done ||
          !choices.followed_script()) {
        return std::nullopt;
      }
    }
    stride.moves = known_ways_[number];
    return is_shown(stride.state, number) ? std::optional(std::move(stride)) : std::nullopt;
  }

  /// The shortest way for anything but the workload's controller to show the event, with no fault.
  std::optional<Stride> show(std::size_t number, Stride from) {
    constexpr std::size_t longest_way = 3;
    std::optional<Stride> found = known_ways_[number].empty() ? std::nullopt : repeat_way(number, from);
    const Instances helpers = helpers_of(number);
    const std::size_t shown = count_shown(from.state);
    std::deque<Stride> ways = {std::move(from)};
    for (; !found && !ways.empty(); ways.pop_front()) {
      for (std::size_t next = 0; !found && next < helpers.size(); ++next) {
        for_each_step(helpers[next], ways.front(), [&](Stride stride) {
          if (stride.faults > ways.front().faults) {
            return true;
          }
          if (is_shown(stride.state, number)) {
            known_ways_[number] = stride.moves;
            found = std::move(stride);
          } else if (stride.moves.size() < longest_way && count_shown(stride.state) == shown) {
            ways.push_back(std::move(stride));
          }
          return !found;
        });
      }
    }
    return found;
  }

  const ir::Program& program_;
  const Timeline& timeline_;
  const Tactics& tactics_;
  Processes processes_;
  counterexamples::Stepper stepper_;
  std::vector<std::vector<ir::Move>> known_ways_;
  std::deque<Visit> visits_;
  std::unordered_set<const Bits*, Likeness, Likeness> seen_;
  std::priority_queue<Task> tasks_;
  std::size_t serial_ = 0;
  const Visit* best_ = nullptr;
  Attempt attempt_;
};

}  // namespace

Attempt search(const ir::Program& program, const Timeline& timeline, const Tactics& tactics) {
  return Search(program, timeline, tactics).run();
}

}  // namespace trawl::cluster::conform
