#include "cluster/scenarios/search/starts.h"

#include <algorithm>

#include "cluster/scenarios/reduce/twins.h"

namespace trawl::cluster::scenarios {
namespace {

constexpr std::size_t most_starts = 12;
constexpr std::size_t most_dealt_nodes = 8;

class StartPlacer {
 public:
  StartPlacer(const ModelScope& scope, const Start& found)
      : scope_(scope), found_(found), twins_(first_twins(scope)), counts_(scope.nodes.size()) {
    for (auto index = scope.workloads.begin(); *index != scope.subject; ++index) {
      first_pod_ += scope.most[*index];
    }
  }

  std::vector<Start> run() && {
    deal(0, scope_.size());
    return std::move(starts_);
  }

 private:
  /// The nearest earlier node that nothing tells apart from this one, other workloads' pods included.
  [[nodiscard]] std::optional<std::size_t> twin_before(std::size_t node) const {
    for (std::size_t earlier = node; scope_.workloads.size() == 1 && earlier-- > 0;) {
      if (twins_[earlier] == twins_[node]) {
        return earlier;
      }
    }
    return std::nullopt;
  }

  void deal(std::size_t node, int left) {
    if (starts_.size() >= most_starts) {
      return;
    }
    if (node == counts_.size()) {
      if (left == 0) {
        add_starts();
      }
      return;
    }
    int most = may_go(scope_.workload(scope_.subject), scope_.nodes[node]) ? left : 0;
    if (const std::optional<std::size_t> twin = twin_before(node)) {
      most = std::min(most, counts_[*twin]);
    }
    for (counts_[node] = 0; counts_[node] <= most; ++counts_[node]) {
      deal(node + 1, left - counts_[node]);
    }
  }

  void add_starts() {
    // In rounds, as spread constraints would have it.
    Start start = found_;
    auto pod = start.nodes.begin() + first_pod_;
    for (int round = 0; round < scope_.size(); ++round) {
      for (std::size_t node = 0; node < counts_.size(); ++node) {
        if (counts_[node] > round) {
          *pod++ = node;
        }
      }
    }
    if (!found_.victim) {
      starts_.push_back(std::move(start));
      return;
    }
    for (std::size_t node = 0; node < counts_.size(); ++node) {
      const std::optional<std::size_t> twin = twin_before(node);
      if (counts_[node] > 0 && (!twin || counts_[*twin] != counts_[node])) {
        start.victim = node;
        starts_.push_back(start);
      }
    }
  }

  const ModelScope& scope_;
  const Start& found_;
  Indices twins_;
  /// The subject's pods on each node.
  std::vector<int> counts_;
  std::ptrdiff_t first_pod_ = 0;
  std::vector<Start> starts_;
};

}  // namespace

Start start_of(const Run& run) {
  std::vector<Fact> placed;
  Start start;
  for (const Fact& fact : run.facts) {
    if (fact.verb == Verb::Places) {
      placed.push_back(fact);
    } else if (!start.victim && (fact.verb == Verb::Cordons || fact.verb == Verb::Disconnects)) {
      start.victim = fact.node;
    }
  }
  std::ranges::stable_sort(placed, {}, &Fact::app);
  for (const Fact& fact : placed) {
    start.nodes.push_back(fact.node.value());
  }
  return start;
}

bool leaves_no_choice(const Run& run, const ModelScope& scope) {
  const auto times = [&](Verb verb) { return std::ranges::count(run.facts, verb, &Fact::verb); };
  const Workload& subject = scope.judged();
  if (times(Verb::Binds) > 0 || subject.node || subject.kind == Kind::DaemonSet ||
      scope.scenario == Scenario::Change || !scope.preemptors().empty()) {
    return false;
  }
  // A pod that is still terminating keeps others out, but it may also draw them by affinity.
  return scope.rule == Rule::RolloutStuck
             ? times(Verb::Deletes) == 0
             : scope.rule == Rule::DrainBlocked && scope.workloads.size() == 1 && subject.affinity.empty() &&
                   times(Verb::Cordons) == 1 && times(Verb::Evicts) <= 1;
}

std::vector<Start> other_starts(const ModelScope& scope, const Start& found) {
  if (scope.scenario == Scenario::Apply || scope.scenario == Scenario::Change ||
      scope.workload(scope.subject).kind == Kind::DaemonSet || scope.nodes.size() > most_dealt_nodes) {
    return {};
  }
  return StartPlacer(scope, found).run();
}

}  // namespace trawl::cluster::scenarios
