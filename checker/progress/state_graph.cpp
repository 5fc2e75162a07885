// The search keeps no edges, so every stored state is expanded again. Threads expand runs of vertices, and
// their edges are appended in the order of the vertices.
#include "checker/progress/state_graph.h"

#include <new>
#include <numeric>

#include "support/huge_pages.h"

namespace trawl::checker::progress {
namespace {

/// The vertices of a run at which the sides of a property are true.
struct Truths {
  std::vector<Vertex> goal;
  std::vector<Vertex> trigger;
};

Truth truth_of(Expander& expander, ir::FunctionId side, const ir::Arguments& binding, const ir::Word* state) {
  const Truth truth = expander.evaluate(side, binding, state);
  if (truth == Truth::Interrupted) {
    throw Stopped{};
  }
  return truth;
}

bool needs_traits(const ir::Program& program) {
  const bool has_rounds = std::ranges::any_of(program.actions, &ir::Action::is_periodic);
  return !program.built_ins.empty() || std::ranges::any_of(program.properties, [&](const ir::Property& each) {
    return each.is_stops() || (has_rounds && each.kind == ir::PropertyKind::Final);
  });
}

/// Gathers the traits of one state from its steps.
class TraitFinder {
 public:
  TraitFinder(const ir::Program& program, bool timer_runs) : program_(program) {
    traits_.timer_runs = timer_runs;
  }

  EdgeTraits see(Step step, const ir::Word* state) {
    const ir::Action& action = program_.action_of(step.instance());
    const bool starts = action.is_periodic && program_.pause_of(step.instance(), state) == 0;
    const bool is_disturbance = step.injected() || program_.starts_optional(step.instance(), state);
    if (step.end() == StepEnd::Cut || step.end() == StepEnd::Failed) {
      traits_.is_open_ended = true;
      traits_.has_unseen_sequel |= !is_disturbance;
    }
    if (step.makes_ready() && action.is_urgent) {
      traits_.holds_time = true;
      traits_.has_unseen_sequel |= is_disturbance && traits_.timer_runs;
    }
    if (step.makes_ready() && !is_disturbance && action.role != ir::ActionRole::Clock) {
      (starts ? starts_round_ : is_working_) = true;
    }
    EdgeTraits edge;
    edge.marks = step.marks();
    edge.is_disturbance = is_disturbance ? 1 : 0;
    edge.is_optional = action.is_optional ? 1 : 0;
    return edge;
  }

  StateTraits finish() {
    traits_.between_rounds = starts_round_ && !is_working_;
    return traits_;
  }

 private:
  const ir::Program& program_;
  StateTraits traits_;
  bool starts_round_ = false;
  bool is_working_ = false;
};

}  // namespace

/// The edges of a run of vertices.
struct StateGraph::Rows {
  std::vector<Edge> degrees;
  std::vector<Vertex> targets;
  std::vector<Mover> movers;
  std::vector<Vertex> quiescent;
  std::vector<EdgeTraits> edge_traits;
  std::vector<StateTraits> state_traits;
  bool is_closed = true;
};

StateGraph::StateGraph(StateSpace& space, Watchdog& watchdog)
    : space_(space),
      poll_([&watchdog] {
        if (watchdog.stopped()) {
          throw Stopped{};
        }
      }),
      charge_(memory(), space.store.size() * sizeof(Edge)),
      keeps_traits_(needs_traits(space.context.program)) {
  const std::uint64_t count = space.store.size();
  if (count > properties::max_vertices) {
    throw std::bad_alloc();
  }
  Workers& workers = space.context.workers;
  for (unsigned worker = 0; worker < workers.count(); ++worker) {
    successors_.emplace_back(space, watchdog);
  }

  list_initial();
  for (ir::InstanceId instance = 0; instance < program().instances.size(); ++instance) {
    const ir::Action& action = program().action_of(instance);
    is_obliged_.push_back(!action.is_optional && action.role != ir::ActionRole::Clock ? 1 : 0);
  }
  reserve_on_huge_pages(shape_.first_edge, count + 1);
  map_in_order(
      count,
      [&](unsigned worker, Vertex begin, Vertex end) { return expand(successors_[worker], begin, end); },
      [&](const Rows& rows) { append(rows); });
  // Most properties are decided without looking up another state, and that takes memory of its own.
  space.store.rows().drop_index();
}

ir::Bits StateGraph::state(Vertex vertex) {
  const ir::Word* words = successors_[0].state(vertex);
  return {words, words + program().state_words()};
}

const properties::Partition& StateGraph::undisturbed_cycles() {
  if (!undisturbed_cycles_) {
    const Charge charge(memory(), 3 * sizeof(Vertex) * shape_.vertex_count());
    const std::vector<bool> everywhere(shape_.vertex_count(), true);
    undisturbed_cycles_ = properties::region_components(shape_, everywhere, poll_, &undisturbed_);
    charge_.add(undisturbed_cycles_->vertices.size() * sizeof(Vertex));
  }
  return *undisturbed_cycles_;
}

/// Sorts the initial vertices by their states, since their numbers depend on the threads.
void StateGraph::list_initial() {
  const std::uint64_t count = space_.level_ends.empty() ? space_.store.size() : space_.level_ends.front();
  const std::size_t words = program().state_words();
  const Charge charge(memory(), count * words * sizeof(ir::Word));
  ir::Bits states(count * words);
  for (Vertex vertex = 0; vertex < count; ++vertex) {
    std::copy_n(successors_[0].state(vertex), words, &states[vertex * words]);
  }
  shape_.initial.resize(count);
  std::iota(shape_.initial.begin(), shape_.initial.end(), 0);
  std::ranges::sort(shape_.initial, [&](Vertex left, Vertex right) {
    return std::ranges::lexicographical_compare(std::span(states).subspan(left * words, words),
                                                std::span(states).subspan(right * words, words));
  });
}

StateGraph::Rows StateGraph::expand(Successors& successors, Vertex begin, Vertex end) const {
  Rows rows;
  rows.degrees.reserve(end - begin);
  const bool has_timers = !program().timers.empty();
  for (Vertex vertex = begin; vertex < end; ++vertex) {
    const bool timer_runs = has_timers && program().any_timer_runs(successors.state(vertex));
    bool is_busy = timer_runs;
    TraitFinder traits(program(), timer_runs);
    const std::size_t degree = successors.expand(vertex, [&](Step step, const ir::Word* state) {
      const bool obliges = step.makes_ready() && is_obliged_[step.instance()] != 0;
      is_busy = is_busy || obliges || prevents_quiescence(program(), step, state);
      if (step.end() == StepEnd::Changed) {
        rows.movers.emplace_back(step.instance(), obliges);
      }
      if (keeps_traits_) {
        if (const EdgeTraits edge = traits.see(step, state); step.end() == StepEnd::Changed) {
          rows.edge_traits.push_back(edge);
        }
      }
    });
    rows.degrees.push_back(static_cast<Edge>(degree));
    if (!is_busy) {
      rows.quiescent.push_back(vertex);
    }
    if (keeps_traits_) {
      rows.state_traits.push_back(traits.finish());
    }
  }
  rows.targets = successors.take_targets();
  drop_repeats(rows);
  return rows;
}

/// Drops edges to missing states, and each edge that equals the one before it. That catches most duplicates:
/// they come from the outcomes of a `fresh`, which are adjacent and have one representative.
void StateGraph::drop_repeats(Rows& rows) const {
  std::size_t read = 0;
  std::size_t kept = 0;
  for (std::size_t row = 0; row < rows.degrees.size(); ++row) {
    Edge& degree = rows.degrees[row];
    const std::size_t first = kept;
    Vertex previous = no_vertex;
    for (const std::size_t row_end = read + degree; read < row_end; ++read) {
      const Vertex target = rows.targets[read];
      if (target == no_vertex) {
        rows.is_closed = false;
        if (keeps_traits_) {
          rows.state_traits[row].is_open_ended = rows.state_traits[row].has_unseen_sequel = true;
        }
      } else if (target != previous || rows.movers[read] != rows.movers[kept - 1] ||
                 (keeps_traits_ && rows.edge_traits[read] != rows.edge_traits[kept - 1])) {
        if (keeps_traits_) {
          rows.edge_traits[kept] = rows.edge_traits[read];
        }
        rows.movers[kept] = rows.movers[read];
        rows.targets[kept++] = target;
        previous = target;
      }
    }
    degree = static_cast<Edge>(kept - first);
  }
  rows.targets.resize(kept);
  rows.movers.resize(kept);
  rows.edge_traits.resize(keeps_traits_ ? kept : 0);
}

void StateGraph::append(const Rows& rows) {
  if (shape_.targets.size() + rows.targets.size() > properties::max_edges) {
    throw std::bad_alloc();
  }
  const std::size_t bytes_before = edge_bytes();
  for (std::size_t edge = 0; edge < rows.targets.size(); ++edge) {
    shape_.targets.push_back(rows.targets[edge]);
    movers_.push_back(std::bit_cast<std::uint16_t>(rows.movers[edge]));
  }
  const Edge first = shape_.first_edge.back();
  const auto ends =
      shape_.first_edge.insert(shape_.first_edge.end(), rows.degrees.begin(), rows.degrees.end());
  std::inclusive_scan(ends, shape_.first_edge.end(), ends, std::plus(), first);
  quiescent_.insert(quiescent_.end(), rows.quiescent.begin(), rows.quiescent.end());
  state_traits_.insert(state_traits_.end(), rows.state_traits.begin(), rows.state_traits.end());
  for (const EdgeTraits edge : rows.edge_traits) {
    edge_traits_.push_back(std::bit_cast<std::uint16_t>(edge));
    undisturbed_.push_back(edge.is_disturbance == 0);
  }
  is_closed_ = is_closed_ && rows.is_closed;
  charge_.add(edge_bytes() - bytes_before + rows.quiescent.size() * sizeof(Vertex) +
              rows.state_traits.size() * sizeof(StateTraits));
}

std::size_t StateGraph::edge_bytes() const {
  return shape_.targets.bytes() + movers_.bytes() + edge_traits_.bytes();
}

properties::Valuation StateGraph::evaluate(const ir::Property& property, const ir::Arguments& binding) {
  const std::size_t count = shape_.vertex_count();
  properties::Valuation valuation{.form = property.form,
                                  .goal = std::vector<bool>(count),
                                  .trigger = std::vector<bool>(property.trigger ? count : 0)};
  const auto find_truths = [&](unsigned worker, Vertex begin, Vertex end) {
    Expander& expander = successors_[worker].expander();
    Truths truths;
    for (Vertex vertex = begin; vertex < end; ++vertex) {
      const ir::Word* state = successors_[worker].state(vertex);
      if (truth_of(expander, property.condition, binding, state) != Truth::False) {
        truths.goal.push_back(vertex);
      }
      if (property.trigger && truth_of(expander, *property.trigger, binding, state) == Truth::True) {
        truths.trigger.push_back(vertex);
      }
    }
    return truths;
  };
  map_in_order(count, find_truths, [&](const Truths& truths) {
    for (const Vertex vertex : truths.goal) {
      valuation.goal[vertex] = true;
    }
    for (const Vertex vertex : truths.trigger) {
      valuation.trigger[vertex] = true;
    }
  });
  return valuation;
}

}  // namespace trawl::checker::progress
