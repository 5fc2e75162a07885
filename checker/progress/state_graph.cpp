#include "checker/progress/state_graph.h"

#include <new>
#include <numeric>

#include "properties/huge_pages.h"

namespace trawl::checker::progress {
namespace {

constexpr std::size_t edge_bytes = sizeof(Vertex) + sizeof(Mover);

/// Reserved room that is never written takes no memory, and saves copying the edges as they grow.
template <typename T>
void reserve_generously(std::vector<T>& of_edges, std::uint64_t vertices, const MemoryBudget& budget) {
  constexpr std::uint64_t ample_degree = 32;
  const std::uint64_t most_edges = (budget.limit() - budget.used()) / edge_bytes;
  try {
    properties::reserve_on_huge_pages(of_edges, std::min(vertices * ample_degree, most_edges));
  } catch (const std::bad_alloc&) {
    of_edges.reserve(vertices);
  }
}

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

}  // namespace

/// The edges of a run of vertices.
struct StateGraph::Rows {
  std::vector<Edge> degrees;
  std::vector<Vertex> targets;
  std::vector<Mover> movers;
  std::vector<Vertex> quiescent;
  bool is_closed = true;
};

StateGraph::StateGraph(StateSpace& space, Watchdog& watchdog)
    : space_(space),
      poll_([&watchdog] {
        if (watchdog.stopped()) {
          throw Stopped{};
        }
      }),
      numbers_(space.store, memory()),
      charge_(memory(), space.store.size() * sizeof(Edge)) {
  const std::uint64_t count = space.store.size();
  if (count > properties::max_vertices) {
    throw std::bad_alloc();
  }
  Workers& workers = space.context.workers;
  workers.share(0, count, [&](unsigned, std::uint64_t begin, std::uint64_t end) {
    poll_();
    numbers_.learn(begin, end);
    return true;
  });
  for (unsigned worker = 0; worker < workers.count(); ++worker) {
    successors_.emplace_back(space, numbers_, watchdog);
  }

  list_initial();
  for (ir::InstanceId instance = 0; instance < program().instances.size(); ++instance) {
    const ir::Action& action = program().action_of(instance);
    is_obliged_.push_back(!action.is_optional && action.role != ir::ActionRole::Clock ? 1 : 0);
  }
  properties::reserve_on_huge_pages(shape_.first_edge, count + 1);
  reserve_generously(movers_, count, memory());
  reserve_generously(shape_.targets, count, memory());
  map_in_order(
      count,
      [&](unsigned worker, Vertex begin, Vertex end) { return expand(successors_[worker], begin, end); },
      [&](const Rows& rows) { append(rows); });
}

ir::Bits StateGraph::state(Vertex vertex) {
  const ir::Word* words = successors_[0].state(vertex);
  return {words, words + program().state_words()};
}

/// In the order of their contents, since their numbers depend on the threads.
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
    bool is_busy = false;
    const std::size_t degree = successors.expand(vertex, [&](Step step, const ir::Word* state) {
      const bool obliges = step.makes_ready() && is_obliged_[step.instance()] != 0;
      is_busy = is_busy || obliges || prevents_quiescence(program(), step, state);
      if (step.end() == StepEnd::Changed) {
        rows.movers.emplace_back(step.instance(), obliges);
      }
    });
    rows.degrees.push_back(static_cast<Edge>(degree));
    if (!is_busy && !(has_timers && program().any_timer_runs(successors.state(vertex)))) {
      rows.quiescent.push_back(vertex);
    }
  }

  // The outcomes of a `fresh` have one representative and come together, so most repeats are neighbours.
  rows.targets = successors.take_targets();
  std::size_t read = 0;
  std::size_t kept = 0;
  for (Edge& degree : rows.degrees) {
    const std::size_t first = kept;
    Vertex previous = no_vertex;
    for (const std::size_t row_end = read + degree; read < row_end; ++read) {
      const Vertex target = rows.targets[read];
      if (target == no_vertex) {
        rows.is_closed = false;
      } else if (target != previous || rows.movers[read] != rows.movers[kept - 1]) {
        rows.movers[kept] = rows.movers[read];
        rows.targets[kept++] = target;
        previous = target;
      }
    }
    degree = static_cast<Edge>(kept - first);
  }
  rows.targets.resize(kept);
  rows.movers.resize(kept);
  return rows;
}

void StateGraph::append(const Rows& rows) {
  if (shape_.targets.size() + rows.targets.size() > properties::max_edges) {
    throw std::bad_alloc();
  }
  charge_.add(rows.targets.size() * edge_bytes + rows.quiescent.size() * sizeof(Vertex));
  shape_.targets.insert(shape_.targets.end(), rows.targets.begin(), rows.targets.end());
  movers_.insert(movers_.end(), rows.movers.begin(), rows.movers.end());
  const Edge first = shape_.first_edge.back();
  const auto ends =
      shape_.first_edge.insert(shape_.first_edge.end(), rows.degrees.begin(), rows.degrees.end());
  std::inclusive_scan(ends, shape_.first_edge.end(), ends, std::plus(), first);
  quiescent_.insert(quiescent_.end(), rows.quiescent.begin(), rows.quiescent.end());
  is_closed_ = is_closed_ && rows.is_closed;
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
