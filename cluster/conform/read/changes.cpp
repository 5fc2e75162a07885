// From snapshots to facts: what differs from the object's previous snapshot.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "cluster/conform/read/snapshot.h"

namespace trawl::cluster::conform {
namespace {

std::string terms_of(const DisruptionBudget& budget) {
  const auto text_of = [](const std::optional<IntOrPercent>& amount) {
    return amount ? amount->text() : "-";
  };
  std::string terms = fmt::format("{} {}", text_of(budget.min_available), text_of(budget.max_unavailable));
  for (const Requirement& requirement : budget.selector.value_or(Selector()).requirements) {
    terms += fmt::format(" {} {}", requirement.key, fmt::join(requirement.values, ","));
  }
  return terms;
}

Allegiance allegiance_of(const Pod& pod) {
  return {pod.spec ? pod.spec->labels : Labels(), pod.owner_kind, pod.owner_name};
}

class Differ {
 public:
  explicit Differ(History& history) : history_(history) {}

  void run(std::vector<Snapshot>& snapshots) {
    survey(snapshots);
    for (std::size_t position = 0; position < snapshots.size(); ++position) {
      Snapshot& snapshot = snapshots[position];
      if (is_repeat(snapshot)) {
        ++history_.ignored["repeats"];
        continue;
      }
      const std::size_t known = history_.facts.size();
      if (snapshot.object.kind == "Pod") {
        add_pod(snapshot, position);
      } else {
        add_other(snapshot);
      }
      if (history_.facts.size() == known) {
        ++history_.ignored["changes to fields that the library leaves out"];
      }
    }
  }

 private:
  struct Known {
    std::size_t index = 0;
    PodState state;
    std::optional<std::int64_t> version;
    bool is_gone = false;
    Allegiance allegiance;
    /// When the last write to its status ended, of those that were logged without their result.
    std::int64_t patched_until = Window::dawn;
  };

  struct Stream {
    /// Whether it opens with a list of what exists, which --watch-only leaves out.
    bool has_list = false;
    /// The position of the last pod of that list that was not just created.
    std::optional<std::size_t> list_end;
    bool is_past_list = false;
  };

  void survey(const std::vector<Snapshot>& snapshots) {
    for (std::size_t position = 0; position < snapshots.size(); ++position) {
      const Snapshot& snapshot = snapshots[position];
      if (snapshot.object.kind != "Pod") {
        continue;
      }
      const bool is_added = snapshot.change == SnapshotKind::Added;
      const Stream first{.has_list = is_added && history_.form == Form::Watch};
      Stream& stream = streams_.emplace(snapshot.stream, first).first->second;
      stream.is_past_list = stream.is_past_list || !is_added;
      if (stream.has_list && !stream.is_past_list && !snapshot.is_untouched) {
        stream.list_end = position;
      }
      history_.lists_all_pods = history_.lists_all_pods && stream.has_list;
    }
  }

  /// Watches of one kind may overlap.
  bool is_repeat(const Snapshot& snapshot) {
    if (!snapshot.version || history_.form != Form::Watch) {
      return false;
    }
    const auto [entry, is_new] = first_streams_.emplace(
        std::tuple(snapshot.object, *snapshot.version, snapshot.change == SnapshotKind::Deleted),
        snapshot.stream);
    return !is_new && entry->second != snapshot.stream;
  }

  RecordedFact& add(FactKind kind, const Snapshot& snapshot,
                    std::optional<std::size_t> index = std::nullopt) {
    return history_.facts.emplace_back(
        RecordedFact{.kind = kind,
                     .place = snapshot.place,
                     .window = snapshot.window,
                     .stream = snapshot.stream,
                     .version = history_.form == Form::Audit ? snapshot.version : std::nullopt,
                     .object = snapshot.object,
                     .index = index});
  }

  RecordedFact& add(FactKind kind, const Snapshot& snapshot, const Known& pod,
                    PodWriter actor = PodWriter::Unknown) {
    RecordedFact& fact = add(kind, snapshot, pod.index);
    fact.state = pod.state;
    fact.actor = actor;
    return fact;
  }

  void corrupt(const Snapshot& snapshot, const Known& pod, std::string oddity) {
    add(FactKind::PodCorrupted, snapshot, pod).oddity = std::move(oddity);
  }

  /// A name can pass to another pod. Without UIDs, that is when one is added after the last has gone.
  Known* find_pod(const Snapshot& snapshot) {
    if (!snapshot.uid.empty()) {
      const auto found = by_uid_.find({snapshot.object, snapshot.uid});
      return found == by_uid_.end() ? nullptr : &pods_[found->second];
    }
    const auto found = by_name_.find(snapshot.object);
    if (found == by_name_.end() || (snapshot.change == SnapshotKind::Added && pods_[found->second].is_gone)) {
      return nullptr;
    }
    return &pods_[found->second];
  }

  Known& meet_pod(Snapshot& snapshot, std::size_t position) {
    Known& known = pods_.emplace_back(Known{.index = history_.pods.size()});
    by_uid_[{snapshot.object, snapshot.uid}] = by_name_[snapshot.object] = known.index;
    Pod& pod = history_.pods.emplace_back(snapshot.pod.value_or(Pod()));
    known.allegiance = allegiance_of(pod);
    const std::vector<Snapshot> reports = take_unmet_reports(snapshot);
    const Stream& stream = streams_.at(snapshot.stream);
    const bool is_added = snapshot.change == SnapshotKind::Added;
    if (is_added ? stream.list_end >= position : !stream.has_list) {
      known.state = is_added ? snapshot.state : state_before(snapshot, reports);
      pod.initial = known.state;
      add(FactKind::PodCreated, snapshot, known).is_initial = true;
      history_.facts.back().window.closes = is_added ? snapshot.window.closes : Window::dawn;
      add_early_requests(snapshot, reports, known);
    } else if (is_added) {
      known.state.node = snapshot.is_untouched ? snapshot.state.node : "";
      known.state.is_tracked = snapshot.state.is_tracked;
      add(FactKind::PodCreated, snapshot, known, snapshot.actor);
    } else {
      corrupt(snapshot, known, "changes before it is created");
    }
    return known;
  }

  /// The writes to a pod's status that came before anything told what pod it is.
  std::vector<Snapshot> take_unmet_reports(const Snapshot& snapshot) {
    std::vector<Snapshot> reports = std::exchange(unmet_reports_[snapshot.object], {});
    std::erase_if(reports,
                  [&](const Snapshot& each) { return !each.uid.empty() && each.uid != snapshot.uid; });
    return reports;
  }

  void add_early_requests(const Snapshot& snapshot, const std::vector<Snapshot>& reports, Known& pod) {
    const auto eviction = unmet_evictions_.extract(snapshot.object);
    const auto is_earlier = [&](const Snapshot& each) {
      return eviction.empty() || each.window.opens < eviction.mapped().opens;
    };
    const auto later = std::ranges::partition_point(reports, is_earlier);
    std::for_each(reports.begin(), later, [&](const Snapshot& report) { add_report(report, pod); });
    if (!eviction.empty()) {
      pod.state.is_deleting = true;
      add(FactKind::PodDeleted, snapshot, pod, PodWriter::Eviction).window = eviction.mapped();
    }
    std::for_each(later, reports.end(), [&](const Snapshot& report) { add_report(report, pod); });
  }

  /// A guess for a pod that is first seen when it changes: it was well, unless it had yet to start or to
  /// become ready.
  static PodState state_before(const Snapshot& snapshot, const std::vector<Snapshot>& reports) {
    PodState state{.node = snapshot.state.node, .is_tracked = snapshot.state.is_tracked};
    const Snapshot& first = reports.empty() ? snapshot : reports.front();
    if (snapshot.state.phase != Phase::Pending && first.new_phase != Phase::Running) {
      state.phase = Phase::Running;
      state.is_ready = first.new_readiness != "True";
    }
    return state;
  }

  void add_pod(Snapshot& snapshot, std::size_t position) {
    Known* found = find_pod(snapshot);
    if (!snapshot.pod) {
      add_request(snapshot, found);
      return;
    }
    Known& pod = found == nullptr ? meet_pod(snapshot, position) : *found;
    // Requests that overlap may be logged in the other order, and a restarted watch lists again.
    const bool may_be_old =
        history_.form == Form::Audit || (snapshot.change == SnapshotKind::Added && !pod.is_gone);
    if (may_be_old && snapshot.version && snapshot.version < pod.version) {
      return;
    }
    // Some releases answer a removal with the object's last version.
    if (snapshot.version == pod.version && history_.form == Form::Audit) {
      snapshot.version.reset();
    }
    pod.version = std::max(pod.version, snapshot.version);
    if (pod.is_gone) {
      corrupt(snapshot, pod, "changes after it has gone");
      return;
    }
    add_binding(snapshot, pod);
    // It may have been taken before a write to the status that overlaps it, or after.
    if (snapshot.window.opens >= pod.patched_until) {
      add_status(snapshot, snapshot.state, pod);
    }
    add_allegiance(snapshot, allegiance_of(*snapshot.pod), pod);
    add_ending(snapshot, pod);
  }

  void add_request(const Snapshot& snapshot, Known* pod) {
    if (pod == nullptr) {
      if (snapshot.change == SnapshotKind::Evicted) {
        unmet_evictions_.emplace(snapshot.object, snapshot.window);
      } else if (snapshot.change == SnapshotKind::Reported) {
        unmet_reports_[snapshot.object].push_back(snapshot);
      }
    } else if (snapshot.change == SnapshotKind::Reported) {
      add_report(snapshot, *pod);
    } else if (snapshot.change == SnapshotKind::Relabelled) {
      add_allegiance(snapshot, snapshot.allegiance, *pod);
    } else if (snapshot.change == SnapshotKind::Bound) {
      add_binding(snapshot, *pod);
    } else if (!pod->state.is_deleting) {
      pod->state.is_deleting = true;
      add(FactKind::PodDeleted, snapshot, *pod, PodWriter::Eviction);
    }
  }

  void add_binding(const Snapshot& snapshot, Known& pod) {
    const std::string& node = snapshot.state.node;
    if (pod.state.node == node || (node.empty() && history_.form == Form::Audit)) {
      return;
    }
    if (pod.state.node.empty()) {
      pod.state.node = node;
      add(FactKind::PodBound, snapshot, pod).version.reset();
    } else {
      corrupt(snapshot, pod,
              fmt::format("moves from {} to {}", pod.state.node, node.empty() ? "no node" : node));
    }
  }

  void add_report(const Snapshot& request, Known& pod) {
    if (pod.is_gone || (!request.new_phase && !request.new_readiness)) {
      return;
    }
    PodState state{.phase = request.new_phase.value_or(pod.state.phase)};
    state.is_ready = state.phase == Phase::Running &&
                     (request.new_readiness ? request.new_readiness == "True" : pod.state.is_ready);
    add_status(request, state, pod);
    pod.patched_until = std::max(pod.patched_until, request.window.closes);
  }

  void add_allegiance(const Snapshot& snapshot, const Allegiance& allegiance, Known& pod) {
    if (std::exchange(pod.allegiance, allegiance) != allegiance && !pod.state.is_stopped) {
      add(FactKind::PodRelabelled, snapshot, pod, PodWriter::Outsider).allegiance = allegiance;
    }
  }

  void add_status(const Snapshot& snapshot, const PodState& state, Known& pod) {
    if (pod.state.phase == state.phase && pod.state.is_ready == state.is_ready) {
      return;
    }
    // The pod garbage collector fails the pods that no kubelet will.
    const bool is_collected = state.phase == Phase::Failed && !pod.state.is_finished() &&
                              (pod.state.is_stopped || (pod.state.is_deleting && pod.state.node.empty()));
    pod.state.phase = state.phase;
    pod.state.is_ready = state.is_ready;
    if (!pod.state.is_stopped || pod.state.is_tracked) {
      add(FactKind::PodReported, snapshot, pod, is_collected ? PodWriter::Outsider : PodWriter::Unknown);
    }
  }

  void add_ending(const Snapshot& snapshot, Known& pod) {
    const bool goes = snapshot.change == SnapshotKind::Deleted;
    const bool is_deleting = goes || snapshot.state.is_deleting;
    // Once a pod has lost its owner, only a user has reason to delete it.
    const bool is_orphan = snapshot.pod && snapshot.pod->owner_name.empty();
    if (pod.state.is_tracked && !snapshot.state.is_tracked && !pod.state.is_deleting) {
      release(snapshot, pod);
    }
    if (is_deleting && !pod.state.is_deleting) {
      pod.state.is_deleting = true;
      add(FactKind::PodDeleted, snapshot, pod, is_orphan ? PodWriter::Outsider : snapshot.actor);
    } else if (!is_deleting && pod.state.is_deleting && history_.form == Form::Watch) {
      corrupt(snapshot, pod, "stops terminating");
    }
    // A watch shows the end of the grace period and the removal apart. The library takes them as one.
    const bool shows_removal = history_.form == Form::Watch && !pod.state.is_tracked;
    if (!pod.state.is_stopped && (goes || (snapshot.state.is_stopped && !shows_removal))) {
      pod.state.is_stopped = true;
      add(FactKind::PodStopped, snapshot, pod);
    }
    if (pod.state.is_tracked && (!snapshot.state.is_tracked || goes)) {
      release(snapshot, pod);
    }
    pod.is_gone = goes;
  }

  void release(const Snapshot& snapshot, Known& pod) {
    pod.state.is_tracked = false;
    add(FactKind::PodReleased, snapshot, pod);
  }

  void add_other(Snapshot& snapshot) {
    const std::string& kind = snapshot.object.kind;
    const bool goes = snapshot.change == SnapshotKind::Deleted;
    if (kind == "Node") {
      add_node(snapshot);
    } else if (kind == "PodDisruptionBudget") {
      const std::string terms = goes || !snapshot.budget ? "" : terms_of(*snapshot.budget);
      if (std::exchange(budget_terms_[snapshot.object], terms) != terms || goes) {
        add_version(snapshot, goes ? FactKind::BudgetDeleted : FactKind::BudgetChanged, snapshot.budget,
                    history_.budgets);
      }
    } else {
      add_workload(snapshot);
    }
  }

  void add_node(Snapshot& snapshot) {
    if (snapshot.change == SnapshotKind::Reported) {
      const auto last = latest_nodes_.find(snapshot.object);
      if (last == latest_nodes_.end() || !snapshot.new_readiness) {
        return;
      }
      snapshot.node = {history_.nodes[last->second].node, *snapshot.new_readiness};
    }
    const bool goes = snapshot.change == SnapshotKind::Deleted;
    if (goes) {
      latest_nodes_.erase(snapshot.object);
    } else if (snapshot.node) {
      latest_nodes_[snapshot.object] = history_.nodes.size();
    }
    add_version(snapshot, goes ? FactKind::NodeDeleted : FactKind::NodeChanged, snapshot.node,
                history_.nodes);
  }

  template <typename Version>
  void add_version(const Snapshot& snapshot, FactKind kind, std::optional<Version>& version,
                   std::vector<Version>& versions) {
    RecordedFact& fact = add(kind, snapshot);
    fact.is_initial = seen_.insert(snapshot.object).second;
    if (version) {
      fact.index = versions.size();
      versions.push_back(std::move(*version));
    }
  }

  void add_workload(Snapshot& snapshot) {
    const auto last = latest_.find(snapshot.object);
    const bool is_known = last != latest_.end();
    if (snapshot.change == SnapshotKind::Scaled && is_known) {
      snapshot.workload = history_.workloads[last->second];
      snapshot.workload->workload.replicas = snapshot.replicas;
    }
    const WorkloadVersion* version = snapshot.workload ? &*snapshot.workload : nullptr;
    const WorkloadVersion* before = is_known ? &history_.workloads[last->second] : nullptr;
    const WorkloadVersion* either = version != nullptr ? version : before;
    const bool is_set = either != nullptr && either->workload.meta.owner_kind == "Deployment";
    if (snapshot.change == SnapshotKind::Deleted || snapshot.is_deleting) {
      if (deleted_.insert(snapshot.object).second) {
        add(is_set ? FactKind::SetDeleted : FactKind::WorkloadDeleted, snapshot);
      }
      return;
    }
    const bool is_back = snapshot.change == SnapshotKind::Added && deleted_.erase(snapshot.object) != 0;
    if (version == nullptr || deleted_.contains(snapshot.object) || is_overtaken(snapshot) ||
        (before != nullptr && !is_back && is_same(*before, *version))) {
      return;
    }
    RecordedFact& fact =
        add(is_set ? FactKind::SetSized : FactKind::WorkloadChanged, snapshot, history_.workloads.size());
    fact.size = version->workload.replicas;
    fact.is_initial = !is_known && !version->is_new;
    latest_[snapshot.object] = history_.workloads.size();
    history_.workloads.push_back(*version);
  }

  /// Whether an audit log has already shown a later version.
  bool is_overtaken(const Snapshot& snapshot) {
    if (history_.form != Form::Audit || !snapshot.version) {
      return false;
    }
    std::int64_t& highest = highest_versions_[snapshot.object];
    highest = std::max(highest, *snapshot.version);
    return *snapshot.version < highest;
  }

  static bool is_same(const WorkloadVersion& before, const WorkloadVersion& after) {
    return before.fingerprint == after.fingerprint && before.workload.replicas == after.workload.replicas &&
           before.workload.paused == after.workload.paused &&
           settings_of(before.workload) == settings_of(after.workload);
  }

  History& history_;
  std::map<std::optional<std::size_t>, Stream> streams_;
  std::map<std::tuple<ObjectName, std::int64_t, bool>, std::optional<std::size_t>> first_streams_;
  /// Beside the history's pods.
  std::vector<Known> pods_;
  std::map<std::pair<ObjectName, std::string>, std::size_t> by_uid_;
  std::map<ObjectName, std::size_t> by_name_;
  /// Evictions of pods that nothing has told of yet.
  std::map<ObjectName, Window> unmet_evictions_;
  std::map<ObjectName, std::vector<Snapshot>> unmet_reports_;
  std::map<ObjectName, std::size_t> latest_nodes_;
  std::set<ObjectName> seen_;
  std::map<ObjectName, std::string> budget_terms_;
  std::set<ObjectName> deleted_;
  std::map<ObjectName, std::size_t> latest_;
  std::map<ObjectName, std::int64_t> highest_versions_;
};

}  // namespace

std::string settings_of(const Workload& workload) {
  return fmt::format("{} {} {} {} {} {}", static_cast<int>(workload.strategy), workload.max_surge.text(),
                     workload.max_unavailable.text(), workload.partition, workload.job.parallelism,
                     workload.job.suspended);
}

void add_changes(std::vector<Snapshot> snapshots, History& history) {
  Differ(history).run(snapshots);
}

}  // namespace trawl::cluster::conform
