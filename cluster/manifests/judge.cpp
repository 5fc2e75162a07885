// Groups with equal problems form a batch. One thread takes a whole batch, so that its decider, which
// remembers its searches, explores the problem once and only tells the story again under other names.
#include "cluster/manifests/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <thread>

#include "cluster/manifests/blame.h"
#include "cluster/manifests/early_volumes.h"
#include "cluster/manifests/preemption.h"
#include "cluster/manifests/remedies.h"
#include "cluster/manifests/rules.h"
#include "cluster/manifests/tables.h"

namespace trawl::cluster {
namespace {

using scenarios::Result;
using scenarios::Rule;
using Batch = std::vector<std::size_t>;

/// Equal for equal problems, and seldom for others.
std::vector<int> outline_of(const scenarios::Problem& problem) {
  std::vector<int> outline;
  for (const scenarios::Workload& workload : problem.workloads) {
    outline.insert(outline.end(), {static_cast<int>(workload.kind), workload.replicas,
                                   workload.max_surge.value, workload.max_unavailable.value});
  }
  return outline;
}

std::vector<Batch> batches_of(const std::vector<Tables>& tables) {
  std::vector<Batch> batches;
  std::map<std::vector<int>, std::vector<std::size_t>> alike;
  for (std::size_t group = 0; group < tables.size(); ++group) {
    const scenarios::Problem& problem = tables[group].problem;
    std::vector<std::size_t>& candidates = alike[outline_of(problem)];
    const auto equal = std::ranges::find_if(
        candidates, [&](std::size_t batch) { return tables[batches[batch].front()].problem == problem; });
    if (equal != candidates.end()) {
      batches[*equal].push_back(group);
      continue;
    }
    candidates.push_back(batches.size());
    batches.push_back({group});
  }
  return batches;
}

Finding finding_of(const Failure& failure) {
  const RuleDescription& rule = description_of(failure.rule);
  Finding finding;
  finding.rule = rule.name;
  finding.workload = name_of(failure.workload().meta);
  finding.severity = rule.is_warning ? Severity::Warning : Severity::Error;
  finding.always = failure.decision.is_always;
  const Blame blamed = blame(failure);
  finding.message = blamed.message;
  for (const auto& [other, replicas] : failure.decision.resized) {
    finding.message += fmt::format(", when {} is autoscaled to {}",
                                   title_of(failure.group.members[other].workload.meta), replicas);
  }
  set_place(finding, blamed.place);
  finding.cluster = failure.cluster.description();
  finding.trace = failure.decision.trace;
  finding.scenario = failure.decision.scenario;
  finding.replicas = failure.decision.replicas;
  for (const Member& member : failure.group.members) {
    if (member.position != failure.sufferer().position) {
      finding.companions.push_back(name_of(member.workload.meta));
    }
  }
  return finding;
}

NotChecked undecided(const Member& member, Rule rule, const std::string& reason) {
  NotChecked entry = not_checked(member.workload.meta, reason);
  entry.rule = description_of(rule).name;
  return entry;
}

/// The work of one thread.
class Judge {
 public:
  Judge(const Cluster& cluster, const std::vector<Rule>& rules, const scenarios::DeciderOptions& options)
      : cluster_(cluster), rules_(rules), decider_(options) {}

  Judgement judge(const Group& group, const Tables& tables, std::size_t index) {
    const Member& member = group.members[index];
    Judgement judgement;
    judgement.position = member.position;
    for (const Rule rule : rules_) {
      if (const auto why = member.undecidable.find(rule); why != member.undecidable.end()) {
        judgement.not_checked.push_back(undecided(member, rule, why->second));
        continue;
      }
      const scenarios::Decision decision = decider_.decide(tables.problem, tables.names, index, rule);
      record(decision, member, rule, judgement);
      if (decision.result == Result::Fails &&
          preemption_may_mend({group, cluster_, tables, index, rule, decision}, decider_)) {
        decider_.take_models();
        judgement.not_checked.push_back(
            undecided(member, rule, "it fails unless its priority lets it preempt other pods"));
        continue;
      }
      if (decision.result == Result::Fails) {
        const Failure failure{group, cluster_, tables, index, rule, decision};
        Finding& finding = judgement.findings.emplace_back(finding_of(failure));
        finding.fix = find_fix(failure, decider_);
        finding.turns = find_turn(failure, decider_);
        // The models of the changes that were tried are not the input's.
        decider_.take_models();
      } else if (decision.result == Result::Passes &&
                 (rule == Rule::NeverReady || rule == Rule::VolumeConflict)) {
        judge_early_volumes(group, index, rule, judgement);
      }
    }
    if (judgement.not_checked.empty()) {
      judgement.is_checked = true;
    }
    if (may_preempt(group, member)) {
      judgement.not_checked.push_back(remark(
          member.workload.meta, "priorityClassName is not modelled: no pod is taken to preempt another"));
    }
    return judgement;
  }

 private:
  /// Notes all but a finding.
  void record(const scenarios::Decision& decision, const Member& member, Rule rule, Judgement& judgement) {
    const Result result = decision.result;
    if (result == Result::Skipped || result == Result::OverBudget) {
      judgement.not_checked.push_back(undecided(member, rule, decision.reason));
      judgement.not_checked.back().lacks_a_start = result == Result::Skipped;
    }
    if (result == Result::Passes || result == Result::Fails) {
      judgement.is_checked = true;
    }
    const Metadata& meta = member.workload.meta;
    for (scenarios::WrittenModel& model : decider_.take_models()) {
      if (std::ranges::find(judgement.models, model.text, &EmittedModel::text) != judgement.models.end()) {
        continue;
      }
      const std::string name = fmt::format("{}-{}-{}-{}", meta.name_space, meta.kind, meta.name, model.label);
      judgement.models.push_back({name, std::move(model.text)});
    }
  }

  /// For a rule that passes if volumes bind at first use.
  void judge_early_volumes(const Group& group, std::size_t index, Rule rule, Judgement& judgement) {
    for (const Group& placed : early_placements(group, index, cluster_)) {
      const Tables tables = tabulate(placed, cluster_);
      scenarios::Decision decision = decider_.decide(tables.problem, tables.names, index, rule);
      record(decision, group.members[index], rule, judgement);
      if (decision.result == Result::Passes) {
        continue;
      }
      if (decision.result == Result::Fails) {
        decision.is_always = false;
        judgement.findings.push_back(finding_of({placed, cluster_, tables, index, rule, decision}));
        judgement.findings.back().fix = "with volumeBindingMode: WaitForFirstConsumer this passes";
      }
      return;
    }
  }

  const Cluster& cluster_;
  const std::vector<Rule>& rules_;
  scenarios::Decider decider_;
};

scenarios::DeciderOptions decider_options(const ManifestOptions& options, std::size_t problems) {
  constexpr std::size_t few_problems = 32;
  scenarios::DeciderOptions chosen;
  if (options.max_states != 0) {
    chosen.states = options.max_states;
  }
  chosen.keeps_models = options.keep_models;
  chosen.counts_first = problems > few_problems && !options.keep_models;
  return chosen;
}

}  // namespace

std::vector<Judgement> judge(const std::vector<Group>& groups, const Cluster& cluster,
                             const std::vector<Rule>& rules, const ManifestOptions& options) {
  std::vector<Tables> tables;
  tables.reserve(groups.size());
  for (const Group& group : groups) {
    tables.push_back(tabulate(group, cluster));
  }
  const std::vector<Batch> batches = batches_of(tables);

  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    Judge judge(cluster, rules, decider_options(options, batches.size()));
    std::vector<Judgement> done;
    for (std::size_t batch = next++; batch < batches.size(); batch = next++) {
      for (const std::size_t group : batches[batch]) {
        for (std::size_t member = 0; member < groups[group].members.size(); ++member) {
          done.push_back(judge.judge(groups[group], tables[group], member));
        }
      }
    }
    return done;
  };
  const std::size_t threads = options.threads != 0 ? options.threads : std::thread::hardware_concurrency();
  std::vector<std::future<std::vector<Judgement>>> others;
  while (others.size() + 1 < std::min(threads, batches.size())) {
    others.push_back(std::async(std::launch::async, work));
  }
  std::vector<Judgement> judgements = work();
  for (auto& other : others) {
    std::ranges::move(other.get(), std::back_inserter(judgements));
  }
  std::ranges::sort(judgements, {}, &Judgement::position);
  return judgements;
}

}  // namespace trawl::cluster
