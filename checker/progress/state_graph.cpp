#include "checker/progress/state_graph.h"

#include <new>
#include <numeric>

namespace trawl::checker::progress {
namespace {

/// Reserved room that is never written takes no memory, and saves copying the edges as they grow.
void reserve_generously(std::vector<Vertex>& targets, std::uint64_t vertices, const MemoryBudget& budget) {
  constexpr std::uint64_t ample_degree = 32;
  try {
    targets.reserve(std::min(vertices * ample_degree, (budget.limit() - budget.used()) / sizeof(Vertex)));
  } catch (const std::bad_alloc&) {
    targets.reserve(vertices);
  }
}

}  // namespace

/// The edges of a run of vertices.
struct StateGraph::Rows {
  std::vector<Edge> degrees;
  std::vector<Vertex> targets;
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
  shape_.first_edge.reserve(count + 1);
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
  for (Vertex vertex = begin; vertex < end; ++vertex) {
    bool is_busy = false;
    const std::size_t degree = successors.expand(vertex, [&](Step step, const ir::Word* state) {
      is_busy = is_busy || prevents_quiescence(program(), step, state);
    });
    rows.degrees.push_back(static_cast<Edge>(degree));
    if (!is_busy && !program().any_timer_runs(successors.state(vertex))) {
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
      } else if (target != previous) {
        rows.targets[kept++] = target;
        previous = target;
      }
    }
    degree = static_cast<Edge>(kept - first);
  }
  rows.targets.resize(kept);
  return rows;
}

void StateGraph::append(const Rows& rows) {
  if (shape_.targets.size() + rows.targets.size() > properties::max_edges) {
    throw std::bad_alloc();
  }
  charge_.add((rows.targets.size() + rows.quiescent.size()) * sizeof(Vertex));
  shape_.targets.insert(shape_.targets.end(), rows.targets.begin(), rows.targets.end());
  for (const Edge degree : rows.degrees) {
    shape_.first_edge.push_back(shape_.first_edge.back() + degree);
  }
  quiescent_.insert(quiescent_.end(), rows.quiescent.begin(), rows.quiescent.end());
  is_closed_ = is_closed_ && rows.is_closed;
}

properties::Valuation StateGraph::evaluate(const ir::Property& property, const ir::Arguments& binding) {
  properties::Valuation valuation{.form = property.form, .goal = truths(property.condition, binding, true)};
  if (property.trigger) {
    valuation.trigger = truths(*property.trigger, binding, false);
  }
  return valuation;
}

std::vector<bool> StateGraph::truths(ir::FunctionId function, const ir::Arguments& binding,
                                     bool if_it_fails) {
  std::vector<bool> result(shape_.vertex_count());
  const auto find_true = [&](unsigned worker, Vertex begin, Vertex end) {
    Successors& successors = successors_[worker];
    std::vector<Vertex> found;
    found.reserve(end - begin);
    for (Vertex vertex = begin; vertex < end; ++vertex) {
      const Truth truth = successors.expander().evaluate(function, binding, successors.state(vertex));
      if (truth == Truth::Interrupted) {
        throw Stopped{};
      }
      if (truth == Truth::True || (truth == Truth::Failed && if_it_fails)) {
        found.push_back(vertex);
      }
    }
    return found;
  };
  map_in_order(result.size(), find_true, [&](const std::vector<Vertex>& found) {
    for (const Vertex vertex : found) {
      result[vertex] = true;
    }
  });
  return result;
}

}  // namespace trawl::checker::progress
