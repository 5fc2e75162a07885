#include "cluster/history/search/write_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cluster/history/search/witness.h"

namespace trawl::cluster::history {
namespace {

/// A struct literal, without the fields that are at their defaults.
class Literal {
 public:
  explicit Literal(std::string_view type) : type_(type) {}

  Literal& add(std::string_view field, const std::string& value) {
    fields_.push_back(fmt::format("{}: {}", field, value));
    return *this;
  }
  Literal& flag(std::string_view field, bool value) { return value ? add(field, "true") : *this; }
  Literal& count(std::string_view field, std::size_t value) {
    return value == 0 ? *this : add(field, std::to_string(value));
  }
  template <typename Number>
  Literal& maybe(std::string_view field, const std::optional<Number>& value) {
    return value ? add(field, std::to_string(*value)) : *this;
  }
  [[nodiscard]] std::string text() const { return fmt::format("{}({})", type_, fmt::join(fields_, ", ")); }

 private:
  std::string_view type_;
  std::vector<std::string> fields_;
};

std::string status_text(Phase phase, bool is_ready) {
  constexpr std::array phases{"Pending", "Running", "Succeeded", "Failed"};
  return Literal("K.PodStatus")
      .add("phase", phases.at(static_cast<std::size_t>(phase)))
      .flag("ready", is_ready)
      .text();
}

std::string view_text(const NodeView& view) {
  static const std::map<std::string, std::string> readiness = {
      {"True", "Ready"}, {"False", "NotReady"}, {"Unknown", "Unknown"}};
  Literal spec("K.NodeSpec");
  spec.flag("unschedulable", view.is_cordoned).flag("no_schedule_taint", view.repels);
  spec.flag("no_execute_taint", view.expels).flag("not_ready_evicts", view.expels_later);
  spec.flag("not_ready_taint", view.expels_later && view.repels);
  Literal literal("NodeView");
  literal.flag("exists", view.exists).add("spec", spec.text()).add("ready", readiness.at(view.ready));
  return literal.add("selected_by", fmt::format("{{{}}}", fmt::join(view.selected_by, ", "))).text();
}

std::string amount_text(const IntOrPercent& amount) {
  constexpr int most_pods = 1000;
  constexpr int whole = 100;
  return amount.percent ? fmt::format("Percent({})", std::min(amount.value, whole))
                        : fmt::format("Exactly({})", std::min(amount.value, most_pods));
}

class ModelWriter {
 public:
  explicit ModelWriter(const Script& script) : script_(script), workload_(script.workload) {
    // An unseen change of scale may have asked for any number of the pods.
    const bool may_rescale = !script.shows_spec && !is(WorkloadKind::StatefulSet);
    most_ = std::max(script.most_replicas(), may_rescale ? static_cast<int>(script.pods.size()) : 0);
  }

  std::string write() && {
    text_ = "// Written by `trawl conform`: the library, held to one workload's part of a history.\n";
    text_ += witness_text;
    text_ += "\n// The workload.\n\n";
    write_controller();
    text_ += write_filter(script_);
    text_ += "\n// Its history.\n\n";
    write_constants();
    write_tables();
    return std::move(text_);
  }

 private:
  [[nodiscard]] bool is(WorkloadKind kind) const { return workload_.kind == kind; }

  template <typename Value>
  void constant(std::string_view name, const Value& value) {
    text_ += fmt::format("const {} = {}\n", name, value);
  }

  void table(std::string_view name, std::string_view type, const std::vector<std::string>& cells) {
    text_ += fmt::format("const {}: {} = [\n  {},\n]\n", name, type, fmt::join(cells, ",\n  "));
  }

  void write_constants() {
    int most_number = 0;
    for (const Event& event : script_.events) {
      most_number = std::max(most_number, event.number);
    }
    constant("event_count", script_.events.size());
    constant("act_count", script_.acts.size());
    constant("pod_count", script_.pods.size());
    constant("node_count", script_.nodes.size());
    constant("revisions", script_.revisions);
    constant("neighbours", script_.shapes.size() - script_.revisions);
    constant("most", most_);
    constant("most_number", most_number);
    constant("is_job", is(WorkloadKind::Job));
    constant("shows_status", script_.shows_status);
    constant("has_refusals", script_.has_refusals);
    constant("evicts_unready", script_.evicts_unready);
    constant("has_unseen_deletions", script_.has_unseen_deletions);
    constant("has_unseen_templates", script_.has_unseen_templates);
    constant("has_unseen_counts", !script_.unseen_counts.empty());
    text_ +=
        fmt::format("const unseen_counts: set[0..most] = {{{}}}\n", fmt::join(script_.unseen_counts, ", "));
    constant("first_wish", act_text(script_.start, 0));
  }

  static std::string act_text(const Wish& wish, std::size_t after) {
    Literal literal("Act");
    literal.flag("exists", wish.exists).count("replicas", wish.replicas).count("revision", wish.revision);
    return literal.count("after", after).text();
  }

  [[nodiscard]] std::optional<std::size_t> next_request(std::size_t from) const {
    for (std::optional<std::size_t> next = from; next; next = script_.events[*next].following) {
      const Event& event = script_.events[*next];
      if (event.is_about_pod() && event.what != What::Created && script_.is_for_controller(event)) {
        return next;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string event_text(std::size_t number) const {
    constexpr std::array whats{"Created",  "Bound",   "Reported",    "Deleted",  "Stopped",
                               "Released", "Resized", "NodeChanged", "Corrupted"};
    constexpr std::array actors{"Anybody",  "Controller",   "Outsider",
                                "Eviction", "TaintManager", "GarbageCollector"};
    const Event& event = script_.events[number];
    Literal literal("Event");
    literal.add("what", whats.at(static_cast<std::size_t>(event.what)));
    literal.add("by", actors.at(static_cast<std::size_t>(event.actor))).count("object", event.object);
    if (event.what == What::Reported) {
      literal.add("status", status_text(event.phase, event.is_ready));
    } else if (event.what == What::NodeChanged) {
      literal.add("view", view_text(event.view));
    }
    literal.count("number", event.number).flag("may_be_manual", event.may_be_manual);
    literal.count("after", event.after).count("acts", event.acts);
    literal.maybe("previous", event.previous).maybe("predecessor", event.predecessor);
    return literal.maybe("following", event.following).maybe("request", next_request(number)).text();
  }

  [[nodiscard]] std::optional<std::size_t> first_event(std::size_t object, bool is_pod) const {
    for (std::size_t number = 0; number < script_.events.size(); ++number) {
      const Event& event = script_.events[number];
      if (event.object == object && !event.previous &&
          (is_pod ? event.is_about_pod() : event.what == What::Resized)) {
        return number;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string role_text(std::size_t number) const {
    const ScriptPod& pod = script_.pods[number];
    Literal literal("Role");
    literal.count("app", pod.app).maybe("revision", pod.revision).maybe("ordinal", pod.ordinal);
    literal.maybe("pinned_to", pod.pinned_to)
        .maybe("node", pod.node)
        .flag("is_born_bound", pod.is_born_bound);
    literal.flag("misses_volume", !pod.reaches_volumes).maybe("first", first_event(number, true));
    if (pod.initial) {
      literal.add("status", status_text(pod.initial->phase, pod.initial->is_ready));
      literal.flag("deleting", pod.initial->is_deleting).flag("stopped", pod.initial->is_stopped);
      literal.flag("tracked", pod.initial->is_tracked && pod.app == 0);
    }
    return literal.text();
  }

  void write_tables() {
    std::vector<std::string> cells;
    for (std::size_t number = 0; number < script_.pods.size(); ++number) {
      cells.push_back(role_text(number));
    }
    table("roles", "[PodNumber]Role", std::exchange(cells, {}));
    for (const ScriptNode& node : script_.nodes) {
      cells.push_back(view_text(node.initial));
    }
    table("first_views", "[NodeNumber]NodeView", std::exchange(cells, {}));
    for (std::size_t revision = 0; revision < script_.revisions; ++revision) {
      const std::optional<std::size_t> first = first_event(revision, false);
      cells.push_back(first ? std::to_string(*first) : "none");
    }
    table("first_sizes", "[K.Revision]?EventNumber", std::exchange(cells, {}));
    for (const Act& act : script_.acts) {
      cells.push_back(act_text(act.wish, act.after));
    }
    cells.emplace_back("Act()");
    table("acts", "[0..act_count]Act", std::exchange(cells, {}));
    for (std::size_t number = 0; number < script_.events.size(); ++number) {
      cells.push_back(event_text(number));
    }
    table("history", "[EventNumber]Event", cells);
  }

  /// A template may name a node. The pods say which.
  void write_template() {
    std::string pins;
    for (std::size_t revision = 0; revision < script_.revisions; ++revision) {
      const auto pod = std::ranges::find_if(script_.pods, [&](const ScriptPod& each) {
        return each.app == 0 && each.is_born_bound && !each.initial &&
               each.revision.value_or(revision) == revision;
      });
      if (pod != script_.pods.end()) {
        pins += fmt::format("  if revision == {} {{ return Spec(node: node_at[{}]) }}\n", revision,
                            pod->node.value_or(0));
      }
    }
    text_ += fmt::format("fn template(revision: K.Revision) -> Spec {{\n{}  return Spec()\n}}\n", pins);
  }

  void write_controller() {
    write_template();
    std::string scale = "App.scale(count)";
    std::string roll_out = "App.roll_out(revision)";
    std::string scene = "set_count(first_wish.replicas)\n  set_template(first_wish.revision)";
    if (is(WorkloadKind::Deployment)) {
      scene += write_deployment();
    } else if (is(WorkloadKind::ReplicaSet)) {
      write_app(
          "ReplicaSet",
          "replicas: 0, max_replicas: most, template: template, ranks_victims: shows_status || managers > 1");
      roll_out = "";
    } else if (is(WorkloadKind::StatefulSet)) {
      write_app(
          "StatefulSet",
          fmt::format("replicas: 0, template: template, parallel: {}, on_delete: {}, first_updated: {}",
                      workload_.parallel, workload_.strategy == Strategy::OnDelete, workload_.partition));
    } else if (is(WorkloadKind::DaemonSet)) {
      text_ += "fn runs_on(node: Node) -> bool { return App.revision in selected_by[node] }\n";
      write_app("DaemonSet", fmt::format("runs_on: runs_on, on_delete: {}, {}",
                                         workload_.strategy == Strategy::OnDelete, pace()));
      scale = "";
    } else {
      if (is(WorkloadKind::Job)) {
        write_job();
      }
      scale = roll_out = "";
    }
    text_ +=
        fmt::format("fn set_count(count: 0..most) {{ {} }}\nfn set_template(revision: K.Revision) {{ {} }}\n",
                    scale, roll_out);
    text_ += fmt::format("fn set_scene() {{\n  {}\n}}\n", scene);
  }

  [[nodiscard]] std::string pace() const {
    return fmt::format("max_surge: {}, max_unavailable: {}", amount_text(workload_.max_surge),
                       amount_text(workload_.max_unavailable));
  }

  /// Releases before 1.36 do not wait for their own writes, and so can do all that later ones can.
  void write_app(std::string_view module, const std::string& arguments) {
    text_ += fmt::format(
        "component App = {}(cluster: K, {},\n  managers: managers, leader_election: leader_election, cached: "
        "cached, "
        "lag: event_count + 1, waits_for_own_writes: false)\n",
        module, arguments);
  }

  /// Returns the statements that size its sets at the start.
  std::string write_deployment() {
    write_app(
        "Deployment",
        fmt::format(
            "replicas: first_wish.replicas, max_replicas: most, template: template,\n  strategy: {}, {}, "
            "status_lags: cached && revisions > 1, ranks_victims: shows_status || managers > 1",
            workload_.strategy == Strategy::Recreate ? "Recreate" : "RollingUpdate", pace()));
    if (script_.shows_sizes) {
      text_ += "on App.synced(before) { witness_sizes(before, App.Sets.desired) }\n";
    }
    text_ += fmt::format(R"(
// A healthy controller can be far behind, but not by the whole life of a pod.
on App.synced(before) {{
  require managers > 1 || all(revision in K.Revision: App.Sets.status(revision).available == 0
    || App.Sets.desired[revision] > 0 || before[revision] > 0 || any(pod in K.Pods.stored: pod.spec.revision == revision))
  require managers > 1 || {} || all(manager in App.Sets.Replica, pod in K.Pods.stored:
    pod.status.phase == Running implies App.Sets.Cache.peek(manager, pod.name) != none)
}}
)",
                         workload_.strategy != Strategy::Recreate);
    std::string scene;
    for (std::size_t revision = 0; revision < script_.revisions; ++revision) {
      scene += fmt::format("\n  App.Sets.scale({}, {})", script_.sizes[revision], revision);
    }
    return scene + "\n  App.Sets.report_now()";
  }

  /// Pods that were counted before the history began are taken off the Job's goals.
  void write_job() {
    const auto counted = [&](Phase phase) {
      return static_cast<int>(std::ranges::count_if(script_.pods, [&](const ScriptPod& pod) {
        return pod.app == 0 && pod.initial && !pod.initial->is_tracked && pod.initial->phase == phase;
      }));
    };
    const JobSpec& job = workload_.job;
    // Goals that the history's pods cannot reach are all alike.
    const int beyond = static_cast<int>(script_.pods.size()) + job.parallelism;
    const int completions =
        job.completions ? std::clamp(*job.completions - counted(Phase::Succeeded), 1, beyond + 1) : 0;
    text_ += "fn only_template() -> Spec { return template(0) }\n";
    write_app("Job", fmt::format(
                         "parallelism: {}, completions: {}, backoff_limit: {},\n  waits_for_termination: {}, "
                         "template: only_template",
                         job.parallelism, completions,
                         std::clamp(job.backoff_limit - counted(Phase::Failed), 0, beyond),
                         !job.replaces_terminating));
  }

  const Script& script_;
  const Workload& workload_;
  int most_ = 0;
  std::string text_;
};

}  // namespace

std::string write_model(const Script& script) {
  return ModelWriter(script).write();
}

}  // namespace trawl::cluster::history
