// Fairness labels are too large to keep for every state. So the bad region is split into components first,
// and only the states of those that might be fair are expanded again and labelled.
#include "checker/progress/cyclic_part.h"

#include <algorithm>
#include <mutex>
#include <new>
#include <numeric>
#include <string>
#include <unordered_map>

#include "checker/progress/plainly_unfair.h"
#include "support/huge_pages.h"

namespace trawl::checker::progress {
namespace {

using properties::DemandsId;
using properties::Partition;
using properties::ReadyInstance;
using properties::TakenId;

/// The region's components that have a cycle and a witness, and are not plainly unfair.
Partition suspect_components(StateGraph& states, const properties::BadRegion& region,
                             const Renamings& renamings, const std::vector<bool>* usable) {
  const Charge charge(states.memory(), 3 * sizeof(Vertex) * states.shape().vertex_count());
  const Partition cyclic =
      properties::region_components(states.shape(), region.members(), states.poll(), usable);
  const std::vector<std::uint8_t> is_unfair = renamings.can_move_instances()
                                                  ? std::vector<std::uint8_t>(cyclic.size())
                                                  : plainly_unfair(states, cyclic);
  const auto is_witness = [&](Vertex vertex) { return region.witnesses()[vertex]; };
  Partition suspects;
  reserve_on_huge_pages(suspects.vertices, cyclic.vertices.size());
  for (std::size_t index = 0; index < cyclic.size(); ++index) {
    if (is_unfair[index] == 0 && std::ranges::any_of(cyclic[index], is_witness)) {
      suspects.add(cyclic[index]);
    }
  }
  return suspects;
}

struct Arc {
  Vertex target = 0;
  ir::InstanceId instance = 0;
  RenamingId renaming = RenamingId::Identity;
  ir::Marks marks = 0;

  bool operator==(const Arc&) const = default;
};

/// A run of vertices, with the edges of each after those of the one before.
struct Rows {
  std::vector<DemandsId> demands;
  std::vector<std::size_t> degrees;
  std::vector<Arc> arcs;
};

/// What one thread keeps, so that it seldom needs the lock on the labels.
struct alignas(cache_line_bytes) LabelCache {
  std::vector<ReadyInstance> ready;
  std::u32string key;
  std::unordered_map<std::u32string, DemandsId> demands_ids;
  std::vector<Permutation> renamings;
};

class Labeller {
 public:
  Labeller(StateGraph& states, const properties::Fairness& fairness, CyclicPart& part)
      : states_(states),
        program_(states.program()),
        fairness_(fairness),
        part_(part),
        charge_(states.memory(), sizeof(Vertex) * states.shape().vertex_count()),
        positions_(filled_on_huge_pages(states.shape().vertex_count(), no_vertex)),
        caches_(states.space().context.workers.count()) {
    std::size_t likely_edges = 0;
    for (Vertex vertex = 0; vertex < part.origins.size(); ++vertex) {
      const Vertex origin = part.origins[vertex];
      positions_[origin] = vertex;
      likely_edges += states.shape().end(origin) - states.shape().begin(origin);
    }
    part.graph.reserve(part.origins.size(), likely_edges);
    for (ir::InstanceId instance = 0; instance < program_.instances.size(); ++instance) {
      taken_ids_.push_back(part.graph.intern(fairness.taken_by(instance)));
    }
  }

  void run() {
    states_.map_in_order(
        part_.origins.size(),
        [&](unsigned worker, Vertex begin, Vertex end) { return expand(worker, begin, end); },
        [&](const Rows& rows) { append(rows); });
  }

 private:
  Rows expand(unsigned worker, Vertex begin, Vertex end) {
    Successors& successors = states_.successors(worker);
    LabelCache& cache = caches_[worker];
    cache.renamings.clear();
    std::vector<Permutation>* renamings = part_.renamings.can_move_instances() ? &cache.renamings : nullptr;

    Rows rows;
    const auto note_step = [&](Step step, const ir::Word* state) {
      note_readiness(cache.ready, step, state);
      if (step.end() == StepEnd::Changed) {
        rows.arcs.push_back({.instance = step.instance(), .marks = step.marks()});
      }
    };
    for (Vertex vertex = begin; vertex < end; ++vertex) {
      const Vertex origin = part_.origins[vertex];
      cache.ready.clear();
      rows.degrees.push_back(successors.expand(origin, note_step, renamings));
      const bool timer_runs = !program_.timers.empty() && program_.any_timer_runs(successors.state(origin));
      rows.demands.push_back(demands_id(cache, timer_runs));
    }
    aim_arcs(rows, begin, successors.take_targets());
    name_renamings(rows, cache.renamings);
    return rows;
  }

  /// Keeps one entry for each instance, relying on an instance's steps being adjacent.
  void note_readiness(std::vector<ReadyInstance>& ready, Step step, const ir::Word* state) const {
    if (!step.makes_ready()) {
      return;
    }
    if (ready.empty() || ready.back().instance != step.instance()) {
      ready.push_back({.instance = step.instance(),
                       .only_by_cut_or_error = true,
                       .unfinished = program_.pause_of(step.instance(), state) != 0});
    }
    if (step.end() == StepEnd::Changed) {
      ready.back().only_by_cut_or_error = false;
    }
  }

  DemandsId demands_id(LabelCache& cache, bool timer_runs) {
    cache.key.assign(1, timer_runs ? 1 : 0);
    for (const ReadyInstance& entry : cache.ready) {
      cache.key.push_back(4 * entry.instance + (entry.only_by_cut_or_error ? 2 : 0) +
                          (entry.unfinished ? 1 : 0));
    }
    if (const auto known = cache.demands_ids.find(cache.key); known != cache.demands_ids.end()) {
      return known->second;
    }
    constexpr std::size_t most_remembered = 1 << 16;
    if (cache.demands_ids.size() == most_remembered) {
      cache.demands_ids.clear();
    }
    const properties::Demands demands = fairness_.demands(cache.ready, timer_runs);
    const std::scoped_lock lock(mutex_);
    part_.has_doubts = part_.has_doubts || demands.owed != demands.firmly_owed;
    return cache.demands_ids[cache.key] = part_.graph.intern(demands);
  }

  /// An arc that leaves its component gets `no_vertex`.
  void aim_arcs(Rows& rows, Vertex begin, const std::vector<Vertex>& targets) const {
    auto component_end = std::ranges::upper_bound(part_.components.starts, begin);
    std::size_t index = 0;
    for (Vertex row = 0; row < rows.degrees.size(); ++row) {
      if (begin + row == *component_end) {
        ++component_end;
      }
      for (const std::size_t row_end = index + rows.degrees[row]; index < row_end; ++index) {
        const Vertex target = targets[index] == no_vertex ? no_vertex : positions_[targets[index]];
        rows.arcs[index].target =
            target >= *(component_end - 1) && target < *component_end ? target : no_vertex;
      }
    }
  }

  void name_renamings(Rows& rows, std::vector<Permutation>& renamings) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t index = 0; index < renamings.size(); ++index) {
      if (Arc& arc = rows.arcs[index]; arc.target != no_vertex) {
        arc.renaming = part_.renamings.intern(part_.renamings.indexing_part(std::move(renamings[index])));
      }
    }
  }

  TakenId taken_id(const Arc& arc) {
    return arc.marks == 0 ? taken_ids_[arc.instance]
                          : part_.graph.intern(fairness_.taken_by(arc.instance, arc.marks));
  }

  void append(const Rows& rows) {
    const std::size_t edges_before = part_.graph.shape().targets.size();
    if (edges_before + rows.arcs.size() > properties::max_edges) {
      throw std::bad_alloc();
    }
    const bool keeps_renamings = part_.renamings.can_move_instances();
    auto arc = rows.arcs.begin();
    for (std::size_t row = 0; row < rows.degrees.size(); ++row) {
      part_.graph.add_vertex(rows.demands[row]);
      Arc previous{.target = no_vertex};
      for (std::size_t count = 0; count < rows.degrees[row]; ++count, ++arc) {
        if (arc->target != no_vertex && *arc != previous && fairness_.may_repeat(arc->instance)) {
          previous = *arc;
          part_.graph.add_edge(arc->target, taken_id(*arc));
          if (keeps_renamings) {
            part_.edge_renamings.push_back(arc->renaming);
          }
        }
      }
    }
    const std::size_t edge_bytes =
        sizeof(Vertex) + sizeof(TakenId) + (keeps_renamings ? sizeof(RenamingId) : 0);
    part_.charge.add((part_.graph.shape().targets.size() - edges_before) * edge_bytes);
  }

  StateGraph& states_;
  const ir::Program& program_;
  const properties::Fairness& fairness_;
  CyclicPart& part_;
  Charge charge_;
  /// The inverse of `CyclicPart::origins`.
  std::vector<Vertex> positions_;
  std::vector<TakenId> taken_ids_;
  std::vector<LabelCache> caches_;
  /// Guards the part's labels and renamings.
  std::mutex mutex_;
};

}  // namespace

CyclicPart::CyclicPart(StateGraph& states, const properties::BadRegion& region,
                       const properties::Fairness& fairness, const std::vector<bool>* usable)
    : renamings(states.program(), states.symmetry(), states.space().pinned),
      components(suspect_components(states, region, renamings, usable)),
      charge(states.memory(),
             components.vertices.size() * (2 * sizeof(Vertex) + sizeof(Edge) + sizeof(DemandsId))) {
  if (components.size() == 0) {
    return;
  }
  origins = components.vertices;
  std::iota(components.vertices.begin(), components.vertices.end(), 0);
  for (const Vertex origin : origins) {
    witnesses.push_back(region.witnesses()[origin]);
  }
  Labeller(states, fairness, *this).run();
}

}  // namespace trawl::checker::progress
