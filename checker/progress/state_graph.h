#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "checker/progress/mover.h"
#include "checker/progress/successors.h"
#include "properties/bad_region.h"
#include "properties/components.h"

namespace trawl::checker::progress {

/// The steps between the states of a space. A vertex is a state's number in the store.
/// Everything here may throw Stopped or std::bad_alloc.
class StateGraph {
 public:
  /// If a limit left the space incomplete, the steps to the states that it lacks are left out.
  StateGraph(StateSpace& space, Watchdog& watchdog);

  [[nodiscard]] StateSpace& space() const { return space_; }
  [[nodiscard]] const ir::Program& program() const { return space_.context.program; }
  [[nodiscard]] const Symmetry& symmetry() const { return space_.context.symmetry; }
  [[nodiscard]] MemoryBudget& memory() const { return space_.context.watchdog.memory(); }
  [[nodiscard]] const properties::Poll& poll() const { return poll_; }

  [[nodiscard]] const properties::Digraph& shape() const { return shape_; }
  [[nodiscard]] Mover mover(Edge edge) const { return std::bit_cast<Mover>(movers_[edge]); }
  [[gnu::always_inline]] void prefetch_mover(Edge edge) const { movers_.prefetch(edge); }
  [[nodiscard]] const std::vector<Vertex>& quiescent() const { return quiescent_; }
  // These four are only for a program with a built-in property, a `final` or a `stops`.
  [[nodiscard]] EdgeTraits edge_traits(Edge edge) const {
    return std::bit_cast<EdgeTraits>(edge_traits_[edge]);
  }
  [[nodiscard]] StateTraits state_traits(Vertex vertex) const { return state_traits_[vertex]; }
  /// The edges that are no disturbance.
  [[nodiscard]] const std::vector<bool>& undisturbed() const { return undisturbed_; }
  /// The strongly connected components by those edges that have a cycle.
  [[nodiscard]] const properties::Partition& undisturbed_cycles();

  /// Whether no step was left out.
  [[nodiscard]] bool is_closed() const { return is_closed_; }
  [[nodiscard]] ir::Bits state(Vertex vertex);
  [[nodiscard]] properties::Valuation evaluate(const ir::Property& property, const ir::Arguments& binding);

  /// For work on the calling thread, use worker 0.
  [[nodiscard]] Successors& successors(unsigned worker) { return successors_[worker]; }

  /// Calls `produce(worker, begin, end)` in parallel for runs of the numbers below `count`, and `consume`
  /// with the result of each run, in order. That is on one thread at a time, while the others go on
  /// producing. Few results wait at a time.
  template <typename Produce, typename Consume>
  void map_in_order(std::uint64_t count, Produce produce, Consume consume) {
    constexpr std::uint64_t block = std::uint64_t{1} << 16U;
    using Result = std::invoke_result_t<Produce, unsigned, Vertex, Vertex>;
    struct Run {
      std::uint64_t end;
      Result result;
    };
    std::mutex mutex;
    std::map<std::uint64_t, Run> waiting;
    std::uint64_t consumed = 0;
    const Workers::Task task = [&](unsigned worker, std::uint64_t begin, std::uint64_t end) {
      Run run{end, produce(worker, static_cast<Vertex>(begin), static_cast<Vertex>(end))};
      std::unique_lock lock(mutex);
      waiting.emplace(begin, std::move(run));
      // While one thread consumes, the run that is due is not among those that wait.
      while (const auto due = waiting.extract(consumed)) {
        lock.unlock();
        consume(due.mapped().result);
        lock.lock();
        consumed = due.mapped().end;
      }
      return true;
    };
    for (std::uint64_t first = 0; first < count; first += block) {
      poll_();
      space_.context.workers.share(first, std::min(first + block, count), task);
    }
  }

 private:
  struct Rows;

  void list_initial();
  Rows expand(Successors& successors, Vertex begin, Vertex end) const;
  void drop_repeats(Rows& rows) const;
  void append(const Rows& rows);
  [[nodiscard]] std::size_t edge_bytes() const;

  StateSpace& space_;
  properties::Poll poll_;
  std::deque<Successors> successors_;
  Charge charge_;
  properties::Digraph shape_;
  PackedArray<std::uint16_t> movers_;
  /// For each instance, whether fairness obliges it whenever it is ready.
  std::vector<std::uint8_t> is_obliged_;
  std::vector<Vertex> quiescent_;
  bool keeps_traits_;
  PackedArray<std::uint16_t> edge_traits_;
  std::vector<StateTraits> state_traits_;
  std::vector<bool> undisturbed_;
  std::optional<properties::Partition> undisturbed_cycles_;
  bool is_closed_ = true;
};

}  // namespace trawl::checker::progress
