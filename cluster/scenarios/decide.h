// Decides the rules of `trawl manifests`, by writing models over the library and checking them.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/scenarios/problem.h"
#include "counterexamples/trace.h"

namespace trawl::cluster::scenarios {

enum class Rule : std::uint8_t {
  NeverReady,
  RolloutStuck,
  DrainBlocked,
  SingletonOverlap,
  VolumeConflict,
  Outage,
  SpreadSkew,
  NeverSettles,
};

enum class Scenario : std::uint8_t { Apply, Rollout, Drain, NodeLoss };

/// Bare names, such as "web", for traces and for the comments of models.
struct Names {
  std::vector<std::string> workloads;
  std::vector<std::string> nodes;
  /// Both may be empty. For each workload, its kind as kubectl writes it, and the number of its first pod.
  std::vector<std::string> kinds{};
  std::vector<int> first_ordinals{};
};

enum class Obstacle : std::uint8_t {
  /// No node is both selected and tolerated; or the kubelet of `Workload::node` rejects the pod.
  NoNode,
  /// These have an index: into the problem's resources, quotas, claims or budgets,
  Resource,
  Quota,
  Claim,
  Budget,
  /// or into the workload's own terms.
  Affinity,
  AntiAffinity,
  Spread,
  /// The anti-affinity of the workload with this index.
  OthersAntiAffinity,
  HostPort,
  /// The pod is under several budgets, of which this is the second.
  SeveralBudgets,
  /// A NoExecute taint removes the pod.
  Taint,
  Autoscalers,
};

struct Cause {
  Obstacle obstacle = Obstacle::NoNode;
  std::size_t index = 0;
};

enum class Result : std::uint8_t {
  Passes,
  Fails,
  /// The rule says nothing of this workload, as `singleton-overlap` of one that is no singleton.
  DoesNotApply,
  /// It needs a healthy state, and there is none.
  Skipped,
  OverBudget,
};

/// Another workload, at a size that its autoscaler may choose.
struct Resized {
  std::size_t workload = 0;
  int replicas = 0;
};

struct Decision {
  Result result = Result::Passes;
  /// For Skipped and OverBudget.
  std::string reason;

  /// The rest is for Fails.
  bool is_always = false;
  Scenario scenario = Scenario::Apply;
  /// The workload's size in the trace, which an autoscaler may have chosen.
  int replicas = 0;
  /// The others that the trace needs at another size than they were given.
  std::vector<Resized> resized;
  /// What stands in the way at the end of the trace, the most telling first. Empty if the strategy alone is
  /// to blame.
  std::vector<Cause> causes;
  /// Each step has an `action`, an `instance` and one note. `failure.summary` says how it ends.
  counterexamples::Trace trace;
};

struct DeciderOptions {
  /// For each search of a small model. One with many pods gets fewer, since each of its states costs more.
  std::uint64_t states = 200'000;
  const std::atomic<bool>* interrupt = nullptr;
  bool keeps_models = false;
  /// Whether small problems, too, pass without a model where counting proves it.
  bool counts_first = false;
};

struct WrittenModel {
  /// Such as "rollout". It is unique among the models of one call of `take_models`, and safe in a file's
  /// name.
  std::string label;
  std::string text;
};

/// What every decision takes for granted, as sentences for a report.
std::vector<std::string> assumptions();

/// Remembers its searches, so that rules share them and equal problems are checked once. For one thread at a
/// time.
class Decider {
 public:
  explicit Decider(DeciderOptions options = {});
  ~Decider();
  Decider(const Decider&) = delete;
  Decider& operator=(const Decider&) = delete;
  Decider(Decider&&) = delete;
  Decider& operator=(Decider&&) = delete;

  Decision decide(const Problem& problem, const Names& names, std::size_t workload, Rule rule);

  /// With `keeps_models`: the models behind the decisions since the last call.
  std::vector<WrittenModel> take_models();

 private:
  class Scenarios;
  std::unique_ptr<Scenarios> scenarios_;
};

}  // namespace trawl::cluster::scenarios
