#include "checker/progress/plainly_unfair.h"

#include <algorithm>
#include <span>

namespace trawl::checker::progress {
namespace {

/// One for each thread.
class alignas(cache_line_bytes) NeglectFinder {
 public:
  explicit NeglectFinder(const StateGraph& states)
      : states_(states), shape_(states.shape()), pacer_(states.poll()) {}

  bool is_unfair(std::span<const Vertex> component) {
    neglected_.clear();
    for (Edge edge = shape_.begin(component.front()); edge < shape_.end(component.front()); ++edge) {
      const Mover mover = states_.mover(edge);
      if (mover.is_obliged() && (neglected_.empty() || neglected_.back() != mover)) {
        neglected_.push_back(mover);
      }
    }
    mark(component, true);
    for (std::size_t position = 0; position < component.size() && !neglected_.empty(); ++position) {
      pacer_.tick();
      prefetch(component.subspan(position));
      std::erase_if(neglected_, [&](Mover mover) { return !must_leave(component[position], mover); });
    }
    mark(component, false);
    return !neglected_.empty();
  }

 private:
  [[nodiscard]] bool must_leave(Vertex vertex, Mover obliged) const {
    bool is_obliged = false;
    for (Edge edge = shape_.begin(vertex); edge < shape_.end(vertex); ++edge) {
      const Mover mover = states_.mover(edge);
      if (mover.may_be(obliged) && is_inside_[shape_.targets[edge]]) {
        return false;
      }
      is_obliged |= mover == obliged;
    }
    return is_obliged;
  }

  [[gnu::always_inline]] void prefetch(std::span<const Vertex> coming) const {
    constexpr std::size_t lookahead = 12;
    if (coming.size() > 2 * lookahead) {
      __builtin_prefetch(&shape_.first_edge[coming[2 * lookahead]]);
      const Edge edge = shape_.begin(coming[lookahead]);
      shape_.targets.prefetch(edge);
      states_.prefetch_mover(edge);
    }
  }

  void mark(std::span<const Vertex> component, bool is_inside) {
    is_inside_.resize(shape_.vertex_count());
    for (const Vertex vertex : component) {
      is_inside_[vertex] = is_inside;
    }
  }

  const StateGraph& states_;
  const properties::Digraph& shape_;
  properties::Pacer pacer_;
  std::vector<bool> is_inside_;
  /// The instances that are obliged at every vertex so far, and whose steps all leave the component.
  std::vector<Mover> neglected_;
};

}  // namespace

std::vector<std::uint8_t> plainly_unfair(StateGraph& states, const properties::Partition& components) {
  Workers& workers = states.space().context.workers;
  const Charge charge(states.memory(), workers.count() * states.shape().vertex_count() / 8);
  std::vector<NeglectFinder> finders(workers.count(), NeglectFinder(states));
  std::vector<std::uint8_t> is_unfair(components.size());
  // Components differ in size, so vertices are shared out; whoever gets a component's first vertex takes it
  // all.
  workers.share(0, components.vertices.size(), [&](unsigned worker, std::uint64_t begin, std::uint64_t end) {
    auto index = static_cast<std::size_t>(std::ranges::lower_bound(components.starts, begin) -
                                          components.starts.begin());
    for (; components.starts[index] < end; ++index) {
      is_unfair[index] = finders[worker].is_unfair(components[index]) ? 1 : 0;
    }
    return true;
  });
  return is_unfair;
}

}  // namespace trawl::checker::progress
