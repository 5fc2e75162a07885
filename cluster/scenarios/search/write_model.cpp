#include "cluster/scenarios/search/write_model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <set>
#include <sstream>

#include "cluster/embedded/models.h"
#include "cluster/placement/filter_settings.h"
#include "cluster/scenarios/question/allowances.h"
#include "cluster/scenarios/reduce/likeness.h"
#include "cluster/scenarios/reduce/twins.h"

namespace trawl::cluster::scenarios {
namespace {

// The members of the enums of models/tables.trawl, in the order of ours.
constexpr std::array event_members{"Apply",    "Rollout",  "Upgrade",      "NodeLoss",
                                   "Eviction", "ZoneLoss", "OtherRollout", "Change"};
constexpr std::array check_members{"NeverReady",       "RolloutStuck",   "DrainBlocked",
                                   "SingletonOverlap", "VolumeConflict", "Outage",
                                   "SpreadSkew",       "NeverSettles",   "BelowMinimum"};
constexpr std::array owner_members{"OfDeployment", "OfReplicaSet", "OfStatefulSet",
                                   "OfDaemonSet",  "OfJob",        "Bare"};
constexpr std::array access_members{"ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"};

template <typename Members, typename Enum>
const char* member_of(const Members& members, Enum value) {
  return members.at(static_cast<std::size_t>(value));
}

std::string import_line(std::string_view file, std::string_view names) {
  return fmt::format("import \"scenarios/models/{}.trawl\" {{ {} }}\n", file, names);
}

std::string charge_literal(std::int64_t amount) {
  constexpr std::int64_t largest = std::int64_t{1} << 53;
  return std::to_string(std::clamp<std::int64_t>(amount, 0, largest));
}

/// The positions of the items that pass the test.
template <typename Test>
std::string positions_that(std::span<const std::size_t> items, const Test& test) {
  Indices positions;
  for (std::size_t position = 0; position < items.size(); ++position) {
    if (test(items[position])) {
      positions.push_back(position);
    }
  }
  return set_literal(positions);
}

/// The components Input and Rules, which every model has. Its world is to be the component World.
class TableWriter {
 public:
  /// With `numbers_nodes`, each node is a kind of its own, which is its position.
  TableWriter(const ModelScope& scope, bool numbers_nodes)
      : scope_(scope),
        problem_(*scope.problem),
        apps_(scope.apps()),
        moments_(scope.moments()),
        preempts_(!scope.preemptors().empty()) {
    for (const std::size_t index : apps_) {
      shapes_.push_back(scope.rolls(index) ? scope.old_row(index) : index);
    }
    std::ranges::copy_if(apps_, std::back_inserter(shapes_),
                         [&](std::size_t index) { return scope.rolls(index); });
    const Indices twins = first_twins(scope);
    for (std::size_t position = 0; position < twins.size(); ++position) {
      if (numbers_nodes || twins[position] == position) {
        kinds_.push_back(examples_.size());
        examples_.push_back(scope.nodes[position]);
      } else {
        kinds_.push_back(kinds_[twins[position]]);
      }
    }
  }

  /// `imports` are those that the rest of the model needs.
  ScenarioModel write(const std::string& imports, bool is_for_library, bool rounds_pace = true) {
    is_for_library_ = is_for_library;
    rounds_pace_ = rounds_pace;
    ScenarioModel model;
    model.text = std::string(placement::filters_import) + import_line("tables", "Tables, Update, Workload") +
                 imports + "\n" + input().component("Input") + filters(model.obstacles).component("Rules");
    model.text += "waive comes_to_rest \"Each rule says what it makes of a run that never ends\"\n";
    // An unused row stands in for none.
    for (std::size_t position = 0; position < std::max<std::size_t>(scope_.claims.size(), 1); ++position) {
      model.obstacles.push_back({Obstacle::Claim, scope_.claims.empty() ? 0 : scope_.claims[position]});
    }
    for (const std::size_t quota : scope_.quotas) {
      model.obstacles.push_back({Obstacle::Quota, quota});
    }
    return model;
  }

 private:
  [[nodiscard]] Literal input() const {
    Literal tables("Tables");
    tables.add("scenario", member_of(event_members, scope_.scenario));
    tables.add("rule",
               member_of(check_members, scope_.rule == Rule::ScaleBlocked ? Rule::NeverReady : scope_.rule));
    tables.number("apps", std::ssize(apps_));
    tables.number("subject", std::ranges::find(scope_.workloads, scope_.subject) - scope_.workloads.begin());
    tables.add("workloads", array_literal(apps_, [&](std::size_t index) { return row(index); }));
    tables.add("rolled", positions_that(apps_, [&](std::size_t index) { return scope_.rolls(index); }));
    if (scope_.scenario == Scenario::Change) {
      tables.number("steps", std::ssize(moments_));
      tables.add("updates", array_literal(apps_, [&](std::size_t index) { return update_row(index); }));
    }
    if (counts_ready_pods(scope_.rule)) {
      tables.number("least_ready", scope_.least_ready());
    }
    tables.number("nodes", std::ssize(kinds_)).number("kinds", std::ssize(examples_));
    tables.add("node_kinds", fmt::format("[{}]", fmt::join(kinds_, ", ")));
    if (scope_.scenario == Scenario::ZoneLoss) {
      tables.add("zones", array_literal(examples_, [&](std::size_t node) {
                   // Nodes that are each alone in a zone may be of one kind, and are not lost together.
                   const auto& zones = problem_.topologies[problem_.zones.value()].domains;
                   const auto is_beside = [&](std::size_t other) {
                     return other != node && zones[other] == zones[node];
                   };
                   const bool has_company = zones[node] && std::ranges::any_of(scope_.nodes, is_beside);
                   return has_company ? std::to_string(*zones[node]) : "none";
                 }));
    }
    if (scope_.scenario == Scenario::Apply) {
      tables.add("expelled_later", array_literal(scope_.workloads, [&](std::size_t index) {
                   const Workload& workload = scope_.workload(index);
                   return positions_that(examples_, [&](std::size_t node) {
                     return workload.kind != Kind::Job && workload.fits[node].is_expelled_later;
                   });
                 }));
    }
    if (reads_budgets()) {
      tables.add("budget_peers", array_literal(apps_, [&](std::size_t index) { return peers(index); }));
    }
    add_priorities(tables);
    add_quotas(tables);
    add_claims(tables);
    return tables;
  }

  /// It has only what the scenario reads, so that more models are equal.
  [[nodiscard]] std::string row(std::size_t index) const {
    const Workload& workload = scope_.workload(index);
    const bool is_subject = index == scope_.subject;
    Literal row("Workload");
    // In a change it is only asked whether a Job's first pod can run.
    const Kind kind =
        workload.kind == Kind::Job && scope_.scenario == Scenario::Change ? Kind::Pod : workload.kind;
    row.add("kind", member_of(owner_members, kind))
        .number("replicas", workload.change.is_old() ? 0 : scope_.most[index]);
    if (scope_.rolls(index)) {
      add_pace(row, index);
    }
    row.count("ready_needs",
              static_cast<std::size_t>(scope_.ready_needs(index) > 1 ? scope_.ready_needs(index) : 0));
    row.flag("is_parallel", workload.kind == Kind::StatefulSet && workload.is_parallel);
    if (kind == Kind::Job) {
      row.number("completions", workload.completions).number("backoff_limit", workload.backoff_limit);
      row.flag("waits_for_termination", workload.waits_for_termination);
      row.flag("runs_overlap", workload.runs_overlap);
    }
    row.flag("has_no_grace", is_subject && scope_.workload(scope_.old_row(index)).has_no_grace &&
                                 scope_.rule == Rule::SingletonOverlap);
    row.flag("tolerates_cordon", workload.tolerates_cordon && scope_.scenario == Scenario::Drain);
    row.flag("tolerates_lost_node", workload.tolerates_lost_node && scope_.scenario == Scenario::NodeLoss);
    add_named_kind(row, workload);
    if (reads_budgets()) {
      constexpr Count unattainable = std::numeric_limits<int>::max();
      row.number(
          "desired_healthy",
          std::min(desired_healthy(problem_, index, scope_.most).value_or(unattainable), unattainable));
    }
    return row.text();
  }

  [[nodiscard]] bool reads_budgets() const { return scope_.evicts() || preempts_; }

  void add_named_kind(Literal& row, const Workload& workload) const {
    if (workload.node) {
      row.number("named_kind", std::ranges::find(examples_, *workload.node) - examples_.begin());
    }
  }

  /// From 1, or 0 for none.
  [[nodiscard]] Count step_at(const std::optional<Moment>& moment) const {
    return moment ? std::ranges::find(moments_, *moment) - moments_.begin() + 1 : 0;
  }

  [[nodiscard]] std::string update_row(std::size_t index) const {
    const Workload& workload = scope_.workload(index);
    const Transition& change = workload.change;
    Literal row("Update");
    if (change.role == Transition::Role::Unchanged) {
      return row.text();
    }
    const int before = scope_.first_size(index);
    row.number("step", step_at(change.moment)).number("before", before);
    row.number("applied",
               change.has_counterpart() ? resize_of(workload, before).applied : scope_.most[index]);
    const auto next_stage = std::ranges::upper_bound(moments_, change.moment.stage, {}, &Moment::stage);
    if (next_stage != moments_.end()) {
      row.number("awaited_by", step_at(*next_stage));
    }
    add_named_kind(row, scope_.workload(scope_.old_row(index)));
    return row.text();
  }

  /// As ranks, so that more models are equal.
  void add_priorities(Literal& tables) const {
    if (!preempts_) {
      return;
    }
    std::set<std::int64_t> levels;
    for (const std::size_t row : shapes_) {
      levels.insert(scope_.workload(row).priority);
    }
    tables.add(
        "priorities", array_literal(shapes_, [&](std::size_t row) {
          return std::to_string(std::distance(levels.begin(), levels.find(scope_.workload(row).priority)));
        }));
    tables.add("preemptors", positions_that(shapes_, [&](std::size_t row) {
                 return may_preempt(scope_.workload(row)) && scope_.workload(row).priority > *levels.begin();
               }));
    tables.add("preemptible", positions_that(shapes_, [&](std::size_t row) {
                 return scope_.workload(row).kind != Kind::Job &&
                        scope_.top_priority > scope_.workload(row).priority;
               }));
  }

  void add_pace(Literal& row, std::size_t index) const {
    const Workload& workload = scope_.workload(index);
    const int size = scope_.most[index];
    const Pace pace = pace_of(workload, size);
    if (workload.strategy == Strategy::Canary || workload.strategy == Strategy::BlueGreen) {
      row.add("progression", workload.strategy == Strategy::Canary ? "Canary" : "BlueGreen");
      row.add("weights", fmt::format("{{{}}}", fmt::join(workload.weights, ", ")));
    }
    row.flag("recreates", workload.strategy == Strategy::Recreate);
    row.count("partition", static_cast<std::size_t>(std::min(workload.partition, size)));
    if (rounds_pace_ && (scope_.scenario != Scenario::Change || keeps_its_size(scope_, index))) {
      row.add("max_surge", amount_literal({static_cast<int>(pace.surge)}));
      row.add("max_unavailable", amount_literal({static_cast<int>(pace.unavailable)}));
      return;
    }
    const auto literal = [](Amount amount) { return amount_literal({amount.value, amount.is_percent}); };
    row.add("max_surge", literal(workload.max_surge))
        .add("max_unavailable", literal(workload.max_unavailable));
  }

  [[nodiscard]] std::string peers(std::size_t index) const {
    const Indices covering = budgets_over(problem_, index);
    return positions_that(apps_, [&](std::size_t other) {
      return other != index && !covering.empty() &&
             contains(problem_.budgets[covering.front()].workloads, other);
    });
  }

  void add_quotas(Literal& tables) const {
    if (scope_.quotas.empty()) {
      return;
    }
    tables.number("quotas", std::ssize(scope_.quotas));
    tables.add("hard", array_literal(scope_.quotas,
                                     [&](std::size_t quota) { return charge_literal(scope_.hard[quota]); }));
    tables.add("charges", array_literal(scope_.quotas, [&](std::size_t quota) {
                 return array_literal(shapes_, [&](std::size_t index) {
                   return charge_literal(problem_.quotas[quota].charges[index]);
                 });
               }));
    if (scope_.scenario == Scenario::Change) {
      for (const auto& [name, end] :
           {std::pair("quotas_from", &Quota::from), std::pair("quotas_until", &Quota::until)}) {
        tables.add(name, array_literal(scope_.quotas, [&, end = end](std::size_t quota) {
                     return std::to_string(step_at(problem_.quotas[quota].*end));
                   }));
      }
    }
    tables.add("count_objects", positions_that(scope_.quotas, [&](std::size_t quota) {
                 return problem_.quotas[quota].counts_objects;
               }));
  }

  void add_claims(Literal& tables) const {
    if (scope_.claims.empty()) {
      return;
    }
    const auto for_each_claim = [&](const auto& cell) {
      return array_literal(scope_.claims,
                           [&](std::size_t claim) -> std::string { return cell(problem_.claims[claim]); });
    };
    tables.number("claims", std::ssize(scope_.claims));
    tables.add("users", for_each_claim([&](const Claim& claim) {
                 return positions_that(shapes_,
                                       [&](std::size_t index) { return contains(claim.workloads, index); });
               }));
    tables.add("access",
               for_each_claim([](const Claim& claim) { return member_of(access_members, claim.access); }));
    tables.add("per_ordinal", positions_that(scope_.claims, [&](std::size_t claim) {
                 return problem_.claims[claim].is_per_ordinal;
               }));
    tables.add("unreachable", for_each_claim([&](const Claim& claim) {
                 return positions_that(examples_, [&](std::size_t node) {
                   return !claim.reachable.empty() && !claim.reachable[node];
                 });
               }));
    tables.add("ties", for_each_claim([&](const Claim& claim) {
                 if (!claim.topology) {
                   return "Untied";
                 }
                 return is_per_node(problem_.topologies[*claim.topology]) ? "ToNode" : "ToDomain";
               }));
    tables.add("volume_domains", for_each_claim([&](const Claim& claim) { return domains_of(claim); }));
  }

  /// A domain has the number of the first kind in it.
  [[nodiscard]] std::string domains_of(const Claim& claim) const {
    return array_literal(examples_, [&](std::size_t node) {
      const auto is_near = [&](std::size_t other) {
        return !claim.topology || problem_.topologies[*claim.topology].domains[node] ==
                                      problem_.topologies[*claim.topology].domains[other];
      };
      return std::to_string(std::ranges::find_if(examples_, is_near) - examples_.begin());
    });
  }

  [[nodiscard]] Literal filters(std::vector<Blockage>& obstacles) const {
    placement::Tables tables{
        std::vector<placement::NodeDemands>(problem_.workloads.size()), problem_.topologies, {}};
    std::vector<placement::Shape> shapes;
    for (const std::size_t index : shapes_) {
      const Workload& each = scope_.workload(index);
      tables.templates[index] = {each.fits, each.port_clashes, each.affinity, each.anti_affinity,
                                 each.spread};
      shapes.push_back({index, shapes.size() < apps_.size() ? 0U : 1U, each.kind == Kind::DaemonSet});
    }
    for (const std::size_t index : scope_.resources) {
      tables.resources.push_back(problem_.resources[index]);
    }
    Literal filters("Filters");
    filters.add("node", "World.Node").add("kind", "World.kind_of").add("is_tainted", "World.is_tainted");
    filters.number("most", is_for_library_ ? pod_room(scope_) : 2 * scope_.pods() + 1);
    for (const placement::RuleSource& source :
         placement::add_filter_tables(filters, tables, shapes, examples_)) {
      obstacles.push_back(cause_of(source));
    }
    return filters;
  }

  [[nodiscard]] Blockage cause_of(const placement::RuleSource& source) const {
    switch (source.kind) {
      case placement::RuleKind::Room:
        return {Obstacle::Resource, scope_.resources[source.index]};
      case placement::RuleKind::HostPort:
        return {Obstacle::HostPort};
      case placement::RuleKind::Affinity:
        return {Obstacle::Affinity, source.index};
      case placement::RuleKind::AntiAffinity:
        return source.owner == scope_.subject ? Blockage{Obstacle::AntiAffinity, source.index}
                                              : Blockage{Obstacle::OthersAntiAffinity, source.owner};
      case placement::RuleKind::Spread:
        return {Obstacle::Spread, source.index};
      case placement::RuleKind::NodeSelection:
        break;
    }
    return {Obstacle::NoNode};
  }

  const ModelScope& scope_;
  const Problem& problem_;
  std::span<const std::size_t> apps_;
  std::vector<Moment> moments_;
  bool preempts_;
  /// For each shape, its row of the problem.
  Indices shapes_;
  /// For each of the scope's nodes; and for each kind, a node of the problem.
  Indices kinds_;
  Indices examples_;
  bool is_for_library_ = false;
  /// So that more models are equal.
  bool rounds_pace_ = true;
};

/// The steps that come before any controller's, as members of the Scene's Haste.
const char* hastened_steps(const ModelScope& scope) {
  const bool is_placed_freely = !scope.pods_compete() && !scope.has_spread();
  if (!scope.preemptors().empty()) {
    return "{}";
  }
  if (scope.scenario == Scenario::Apply) {
    // Pods that are replaced for ever would keep the other controllers waiting again and again.
    if (scope.workloads.size() > 1 && scope.any_workload(may_lose_pods)) {
      return "{}";
    }
    // To create a pod later is to schedule it later, unless a quota goes by the one order and nodes by the
    // other.
    const bool has_two_orders = !scope.quotas.empty() && !is_placed_freely && scope.workloads.size() > 1;
    return has_two_orders ? "{Stopping}" : "{Stopping, Binding, Starting}";
  }
  // A spread constraint overlooks a terminating pod, and so do the controllers that do not wait for it.
  const bool overlooks_terminating =
      (scope.scenario == Scenario::Rollout || scope.scenario == Scenario::Change) && !scope.pods_compete() &&
      scope.quotas.empty() && scope.rule != Rule::SingletonOverlap;
  return overlooks_terminating ? "{Stopping}" : "{}";
}

/// Room, ports and anti-affinity allow the same placements whichever workload comes first.
bool is_placed_alike_in_any_order(const ModelScope& scope) {
  return std::ranges::none_of(scope.workloads, [&](std::size_t index) {
    const auto selects_others = [&](const PlacementTerm& term) {
      return std::ranges::any_of(
          term.workloads, [&](std::size_t other) { return scope.old_row(other) != scope.old_row(index); });
    };
    const Workload& workload = scope.workload(index);
    return workload.node || std::ranges::any_of(workload.affinity, selects_others) ||
           std::ranges::any_of(workload.spread, selects_others, &Spread::term);
  });
}

std::string rival_autoscalers(const ModelScope& scope, const std::string& subject) {
  std::string text;
  const std::vector<Autoscaler>& autoscalers = scope.judged().autoscalers;
  for (std::size_t number = 0; scope.rule == Rule::NeverSettles && healthy_sizes(scope.judged()).is_empty() &&
                               number < autoscalers.size();
       ++number) {
    Literal rival("RivalAutoscaler");
    rival.add("scene", "World").add("of", subject).add("course", "Run");
    rival.number("least", autoscalers[number].min_replicas);
    rival.number("most", std::min(autoscalers[number].max_replicas, scope.size()));
    text += fmt::format("component Autoscaler{} = {}\n", number, rival.text());
  }
  return text;
}

Literal on_the_tables(std::string_view module) {
  return Literal(module).add("input", "Input").add("filters", "Rules");
}

ScenarioModel search_model(const ModelScope& scope, bool is_paced, const Start* start, bool asks_always) {
  const bool is_pinned = start != nullptr && scope.scenario != Scenario::Apply;
  ScenarioModel model = TableWriter(scope, is_pinned)
                            .write(import_line("controllers", "AppController, RivalAutoscaler") +
                                       import_line("scene", "Scene") + import_line("search", "Search"),
                                   true, is_paced);
  Literal scene = on_the_tables("Scene").number("pods", pod_room(scope));
  if (is_pinned) {
    std::vector<std::string> nodes(static_cast<std::size_t>(pod_room(scope)), "none");
    std::ranges::transform(start->nodes, nodes.begin(),
                           [](std::size_t node) { return std::to_string(node); });
    scene.add("start", array_literal(nodes));
  }
  if (is_paced) {
    scene.flag("places_in_order", is_placed_alike_in_any_order(scope));
    // Whether every run fails depends on the order of steps even where whether some run does cannot.
    scene.add("hastens", is_pinned ? "{}" : hastened_steps(scope));
  }
  model.text += scene.component("World");

  std::string subject;
  for (std::size_t app = 0; app < scope.apps().size(); ++app) {
    const std::string name = fmt::format("App{}", app);
    subject = scope.workloads[app] == scope.subject ? name : subject;
    model.text += fmt::format(
        "component {} = {}\n", name,
        on_the_tables("AppController").add("scene", "World").number("app", static_cast<Count>(app)).text());
  }
  Literal search = on_the_tables("Search").add("scene", "World").add("subject", subject);
  search.flag("asks_always", asks_always).maybe("victim", is_pinned ? start->victim : std::nullopt);
  model.text += rival_autoscalers(scope, subject) + search.component("Run");
  model.property = asks_always ? "Run.always_fails" : "Run.rule";
  model.start_property = "Run.starts";
  return model;
}

/// The import from the library, without the names that are among `written`, which it adds to.
std::string new_library_names(std::string line, std::set<std::string>& written) {
  std::erase(line, ',');
  std::istringstream names(line.substr(line.find('{') + 1));
  std::vector<std::string> fresh;
  for (std::string name; names >> name && name != "}";) {
    if (written.insert(name).second) {
      fresh.push_back(name);
    }
  }
  return fresh.empty() ? "" : fmt::format("import kubernetes {{ {} }}\n", fmt::join(fresh, ", "));
}

/// Appends the text to `whole`, after the files that it imports and that are not yet among `written`.
void write_out(const std::filesystem::path& folder, const std::string& text, std::set<std::string>& written,
               std::string& whole) {
  constexpr std::string_view opening = "import \"";
  std::istringstream lines(text);
  std::string imported;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(opening)) {
      whole += line.starts_with("import kubernetes {") ? new_library_names(line, written) : line + "\n";
      continue;
    }
    const std::filesystem::path path =
        (folder / line.substr(opening.size(), line.find('"', opening.size()) - opening.size()))
            .lexically_normal();
    if (written.insert(path.string()).second) {
      const auto file = std::ranges::find(model_files(), path.string(), &Source::path);
      imported += "\n";
      write_out(path.parent_path(), (*file)->text(), written, imported);
    }
  }
  whole += imported;
}

}  // namespace

ScenarioModel write_search(const ModelScope& scope, bool is_paced, const Start* start) {
  return search_model(scope, is_paced, start, false);
}

ScenarioModel write_search_for_escape(const ModelScope& scope, bool is_paced, const Start& start) {
  return search_model(scope, is_paced, &start, true);
}

ScenarioModel write_runs(const ModelScope& scope) {
  ScenarioModel model = TableWriter(scope, false).write(import_line("runs", "Runs"), false);
  model.text += on_the_tables("Runs").component("World");
  model.property = "World.rule";
  return model;
}

Count pod_room(const ModelScope& scope) {
  Count room = 0;
  for (const std::size_t index : scope.workloads) {
    const Workload& workload = scope.workload(index);
    const bool is_resized = index == scope.subject && healthy_sizes(workload).is_empty();
    room += is_resized ? 3 * Count{scope.size()} : scope.peak(index);
    // A pod that a kubelet has rejected is still there when its replacement is made.
    room += workload.node ? scope.most[index] : 0;
    if (workload.kind == Kind::Job) {
      // Finished pods stay until they are counted.
      room += Count{workload.completions} + (workload.node ? workload.backoff_limit : 0) +
              (scope.scenario == Scenario::Drain ? 1 : 0);
    }
  }
  return room;
}

std::string self_contained(const std::string& text) {
  std::set<std::string> written;
  std::string whole;
  write_out({}, text, written, whole);
  return whole;
}

}  // namespace trawl::cluster::scenarios
