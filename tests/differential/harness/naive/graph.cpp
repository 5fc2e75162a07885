#include "tests/differential/harness/naive/graph.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace harness::naive {
namespace {

void lower_timers(Value& value, const Type& type) {
  if (type.kind == Kind::Timer && value.number > 0) {
    --value.number;
  }
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    if (type.kind == Kind::Array || type.kind == Kind::Struct) {
      lower_timers(value.items[i], type.kind == Kind::Array ? *type.element : *type.fields[i]);
    }
  }
}

State one_unit_later(const Model& model, State state) {
  for (std::size_t i = 0; i < model.variables.size(); ++i) {
    lower_timers(state.variables[i], *model.variables[i].type);
  }
  for (auto& [instance, thread] : state.unfinished) {
    thread.alarm -= thread.alarm > 0 ? 1 : 0;
  }
  return state;
}

struct Ready {
  Duty instance = 0;
  /// Whether it has a path that changes the state, rather than only cuts and errors.
  bool firmly = false;
  /// Whether it is optional and has not started.
  bool exempt = false;
};

class Explorer {
 public:
  explicit Explorer(const World& world) : model_(*world.model), graph_{.world = world} {
    for (const Action& action : model_.actions) {
      for (const Values& arguments : bindings(action.code)) {
        graph_.instances.push_back({&action, arguments});
      }
    }
  }

  std::optional<Graph> run(std::size_t state_limit) {
    for (const Path& path : run_init(graph_.world)) {
      follow(path, 0);
    }
    for (std::size_t next = 0; next < graph_.vertices.size(); ++next) {
      if (graph_.vertices.size() > state_limit || paths_ > state_limit * 10) {
        return std::nullopt;
      }
      // Expanding adds vertices, which would move this one.
      Vertex vertex = std::move(graph_.vertices[next]);
      expand(vertex, next);
      graph_.vertices[next] = std::move(vertex);
    }
    return graph_.vertices.empty() ? std::nullopt : std::optional(std::move(graph_));
  }

 private:
  std::size_t number_of(const State& state, std::size_t depth) {
    const auto [entry, is_new] = numbers_.try_emplace(state, graph_.vertices.size());
    if (is_new) {
      graph_.vertices.push_back({.state = state, .depth = depth});
    }
    return entry->second;
  }

  /// The vertex that a path leads to, unless it is cut or fails.
  std::optional<std::size_t> follow(const Path& path, std::size_t depth) {
    ++paths_;
    if (path.end == End::Done) {
      graph_.faults_injected.insert(path.faults.begin(), path.faults.end());
      return number_of(path.state, depth);
    }
    if (path.end == End::Failed) {
      shorten(graph_.error, depth);
      return std::nullopt;
    }
    const auto allows = [&](const std::string& start) { return path.cut_reason.starts_with(start); };
    graph_.has_cut = true;
    graph_.has_unallowed_cut |= std::ranges::none_of(model_.allowed_cuts, allows);
    return std::nullopt;
  }

  std::vector<Duty> duties_of(Duty instance, const Picks& picks) {
    std::vector<Duty> duties;
    for (const auto& [choice, value] : picks) {
      duties.push_back(
          pick_duties_.try_emplace({instance, choice, value}, graph_.first_pick() + graph_.pick_count)
              .first->second);
      graph_.pick_count = pick_duties_.size();
    }
    return duties;
  }

  /// A path that is cut or fails might have gone on to pick anything.
  void doubt_every_pick(Duty instance, const Node& code, std::vector<Ready>& ready) {
    if (code.op == Op::FairChoose) {
      const Type& type = *code.children[0].type->key;
      for (std::int64_t value = type.lo; value <= type.hi; ++value) {
        ready.push_back({duties_of(instance, {{&code, value}}).front()});
      }
    }
    for (const Node& child : code.children) {
      doubt_every_pick(instance, child, ready);
    }
  }

  void expand(Vertex& vertex, std::size_t number) {
    std::vector<Ready> ready;
    bool starts_round = false;
    bool is_working = false;
    for (Duty duty = 0; duty < graph_.instances.size(); ++duty) {
      const Instance& instance = graph_.instances[duty];
      const bool idle = !vertex.state.unfinished.contains(instance);
      bool changes = false;
      bool ends_early = false;
      for (const Path& path : run_step(graph_.world, instance, vertex.state)) {
        const std::optional<std::size_t> to = follow(path, vertex.depth + 1);
        const bool disturbs = !path.faults.empty() || (idle && instance.action->is_optional);
        const std::vector<Duty> picks = duties_of(duty, path.picks);
        if (to) {
          vertex.edges.push_back({*to, duty, idle, disturbs, picks});
        }
        vertex.ends_early |= !to;
        vertex.undisturbed_runs_may_end |= !to && !disturbs;
        if (!path.faults.empty() || to == number) {
          continue;
        }
        (to ? changes : ends_early) = true;
        for (const Duty pick : picks) {
          ready.push_back({pick, to.has_value()});
        }
      }
      if (ends_early) {
        doubt_every_pick(duty, instance.action->code.body, ready);
      }
      if (changes || ends_early) {
        ready.push_back({duty, changes, idle && instance.action->is_optional});
        (idle && instance.action->is_periodic ? starts_round : is_working) |= !ready.back().exempt;
      }
    }
    vertex.between_rounds = starts_round && !is_working;

    const State later = one_unit_later(model_, vertex.state);
    vertex.timer_runs = later != vertex.state;
    note_duties(vertex, ready);
    if (vertex.owed.contains(graph_.clock())) {
      vertex.edges.push_back({number_of(later, vertex.depth + 1), graph_.clock(), false});
    }
  }

  void note_duties(Vertex& vertex, const std::vector<Ready>& ready) const {
    const auto owe = [&](Duty duty, bool firmly) {
      vertex.owed.insert(duty);
      if (firmly) {
        vertex.firmly_owed.insert(duty);
      }
    };
    std::vector<Ready> urgent;
    for (const Ready& one : ready) {
      if (!one.exempt) {
        owe(one.instance, one.firmly);
      }
      if (graph_.is_urgent(one.instance)) {
        urgent.push_back(one);
      }
    }
    vertex.quiescent = !vertex.timer_runs && vertex.owed.empty();
    vertex.urgent_is_ready = !urgent.empty();
    vertex.undisturbed_runs_may_end |= vertex.timer_runs && std::ranges::any_of(urgent, &Ready::exempt);
    if (vertex.timer_runs && urgent.empty()) {
      owe(graph_.clock(), true);
    } else if (vertex.timer_runs && std::ranges::all_of(urgent, &Ready::exempt)) {
      owe(graph_.release_of_time(), std::ranges::any_of(urgent, &Ready::firmly));
    }
  }

  const Model& model_;
  Graph graph_;
  std::map<State, std::size_t> numbers_;
  std::map<std::tuple<Duty, const Node*, std::int64_t>, Duty> pick_duties_;
  std::size_t paths_ = 0;
};

bool satisfies_assumptions(const World& world) {
  return std::ranges::all_of(world.model->assumptions, [&](const Routine& assumption) {
    return evaluate(world, assumption, assumption.body, {}, State{}).value().number != 0;
  });
}

}  // namespace

void shorten(Shortest& shortest, Shortest candidate) {
  if (candidate && (!shortest || *candidate < *shortest)) {
    shortest = candidate;
  }
}

bool Graph::is_strong(Duty duty) const {
  return duty == clock() || duty >= first_pick() ||
         (duty < instances.size() && instances[duty].action->is_strong);
}

bool Graph::is_urgent(Duty duty) const {
  return duty < instances.size() && instances[duty].action->is_urgent;
}

std::vector<Graph> explore(const Model& model, std::size_t state_limit) try {
  std::vector<Graph> graphs;
  for (const Values& symbols : combinations(model.symbols)) {
    const World world{&model, symbols};
    if (!satisfies_assumptions(world)) {
      continue;
    }
    std::optional<Graph> graph = Explorer(world).run(state_limit);
    if (!graph) {
      return {};
    }
    state_limit -= graph->vertices.size();
    graphs.push_back(std::move(*graph));
  }
  return graphs;
} catch (const TooManyPaths&) {
  return {};
}

}  // namespace harness::naive
