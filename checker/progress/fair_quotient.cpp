// Judges the fairness of an unfolded component without building it, after Emerson and Sistla.
//
// A spanning tree gives each vertex a *frame*: the renaming from its own names to the actual ones of a run
// that came down the tree. A run that takes any other edge arrives in another frame, which differs by a
// *twist*. The unfolded component is each vertex in its frame, under each product of twists. So instances
// that twists exchange, a *class*, fare alike in it:
//
//   - each is taken somewhere, if an edge takes one of the class;
//   - each is owed everywhere, if every vertex owes the whole class;
//   - each is owed in some copy of a vertex that owes one of the class.
//
// That is the ordinary question, asked of classes. When it removes vertices, what is left has fewer twists
// and so finer classes, and is judged again.
#include "checker/progress/fair_quotient.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <unordered_set>

namespace trawl::checker::progress {
namespace {

using properties::FairComponent;
using properties::Obligation;
using properties::Obligations;

/// Disjoint sets of obligations, each named by one of its members.
class Classes {
 public:
  explicit Classes(std::size_t count) : parents_(count), sizes_(count, 1) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Obligation of(Obligation obligation) {
    while (parents_[obligation] != obligation) {
      obligation = parents_[obligation] = parents_[parents_[obligation]];
    }
    return obligation;
  }

  void join(Obligation left, Obligation right) {
    left = of(left);
    right = of(right);
    if (left != right) {
      parents_[right] = left;
      sizes_[left] += sizes_[right];
    }
  }

  [[nodiscard]] std::size_t size_of(Obligation name) const { return sizes_[name]; }

 private:
  std::vector<Obligation> parents_;
  std::vector<std::size_t> sizes_;
};

class QuotientRefinement {
 public:
  QuotientRefinement(CyclicPart& part, const properties::Fairness& fairness, properties::Standard standard,
                     const properties::Poll& poll)
      : part_(part),
        shape_(part.graph.shape()),
        fairness_(fairness),
        standard_(standard),
        poll_(poll),
        pacer_(poll),
        positions_(shape_.vertex_count(), no_vertex) {}

  std::vector<FairComponent> run() {
    for (std::size_t index = 0; index < part_.components.size(); ++index) {
      judge(part_.components[index]);
    }
    while (!remainders_.empty()) {
      const std::vector<Vertex> remainder = std::move(remainders_.back());
      remainders_.pop_back();
      judge(remainder);
    }
    return std::move(fair_);
  }

 private:
  /// `vertices` are strongly connected and ascending.
  void judge(std::span<const Vertex> vertices) {
    for (Vertex position = 0; position < vertices.size(); ++position) {
      positions_[vertices[position]] = position;
    }
    Classes classes = find_frames_and_classes(vertices);
    const properties::LabelledGraph by_class = label_by_class(vertices, classes);

    properties::Partition whole{std::vector<Vertex>(vertices.size()),
                                {0, static_cast<Vertex>(vertices.size())}};
    std::iota(whole.vertices.begin(), whole.vertices.end(), 0);
    std::vector<bool> witnesses;
    for (const Vertex vertex : vertices) {
      witnesses.push_back(part_.witnesses[vertex]);
    }
    const properties::FairCycles cycles{by_class, fairness_, witnesses, properties::Standard::Owed, poll_};
    for (const FairComponent& survivor : cycles.components_of(whole)) {
      if (survivor.vertices.size() == vertices.size()) {
        accept(vertices);
      } else {
        std::ranges::transform(survivor.vertices, std::back_inserter(remainders_.emplace_back()),
                               [&](Vertex position) { return vertices[position]; });
      }
    }
    for (const Vertex vertex : vertices) {
      positions_[vertex] = no_vertex;
    }
  }

  void accept(std::span<const Vertex> vertices) {
    FairComponent& component = fair_.emplace_back();
    component.vertices.assign(vertices.begin(), vertices.end());
    for (const Vertex vertex : vertices) {
      for_each_edge(vertex, [&](Edge edge, Vertex) { component.edges.push_back(edge); });
    }
  }

  Classes find_frames_and_classes(std::span<const Vertex> vertices) {
    frames_.assign(vertices.size(), std::nullopt);
    frames_[0] = RenamingId::Identity;
    std::unordered_set<RenamingId> twists;
    std::vector<Vertex> queue{0};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const RenamingId frame = *frames_[queue[next]];
      for_each_edge(vertices[queue[next]], [&](Edge edge, Vertex target) {
        const RenamingId arrival = part_.renamings.undo_then(part_.renaming(edge), frame);
        if (!frames_[target]) {
          frames_[target] = arrival;
          queue.push_back(target);
        } else if (*frames_[target] != arrival) {
          twists.insert(part_.renamings.undo_then(*frames_[target], arrival));
        }
      });
    }

    Classes classes(fairness_.obligation_count());
    for (const RenamingId twist : twists) {
      for (Obligation obligation = 0; obligation < fairness_.obligation_count(); ++obligation) {
        pacer_.tick();
        classes.join(obligation, part_.renamings.map(twist, obligation));
      }
    }
    return classes;
  }

  properties::LabelledGraph label_by_class(std::span<const Vertex> vertices, Classes& classes) {
    properties::LabelledGraph graph;
    std::map<std::pair<Obligation, Obligation>, properties::TakenId> taken_ids;
    for (Vertex position = 0; position < vertices.size(); ++position) {
      const RenamingId frame = *frames_[position];
      const Obligations& owed = part_.graph.owed(vertices[position], standard_);
      graph.add_vertex(graph.intern(properties::Demands{.owed = owed_classes(owed, frame, classes)}));

      for_each_edge(vertices[position], [&](Edge edge, Vertex target) {
        // A step takes its own obligation, and perhaps built-in ones, which no renaming moves. Only the last
        // can differ between the steps of a class.
        const Obligation own = classes.of(part_.renamings.map(frame, part_.graph.taken(edge).front()));
        const auto [entry, is_new] = taken_ids.try_emplace({own, part_.graph.taken(edge).back()});
        if (is_new) {
          Obligations taken = part_.graph.taken(edge);
          taken.front() = own;
          entry->second = graph.intern(taken);
        }
        graph.add_edge(target, entry->second);
      });
    }
    return graph;
  }

  /// The strong classes of which any member is owed, and the weak ones of which all are.
  Obligations owed_classes(const Obligations& owed, RenamingId frame, Classes& classes) const {
    Obligations names;
    names.reserve(owed.size());
    for (const Obligation obligation : owed) {
      names.push_back(classes.of(part_.renamings.map(frame, obligation)));
    }
    std::ranges::sort(names);
    Obligations result;
    for (auto first = names.begin(); first != names.end();) {
      const auto last = std::upper_bound(first, names.end(), *first);
      if (fairness_.is_strong(*first) || static_cast<std::size_t>(last - first) == classes.size_of(*first)) {
        result.push_back(*first);
      }
      first = last;
    }
    return result;
  }

  /// Calls `visit` with each edge that stays in the component at hand, and the position of its target.
  template <typename Visit>
  void for_each_edge(Vertex vertex, const Visit& visit) {
    pacer_.tick();
    for (Edge edge = shape_.begin(vertex); edge < shape_.end(vertex); ++edge) {
      if (const Vertex target = positions_[shape_.targets[edge]]; target != no_vertex) {
        visit(edge, target);
      }
    }
  }

  CyclicPart& part_;
  const properties::Digraph& shape_;
  const properties::Fairness& fairness_;
  properties::Standard standard_;
  const properties::Poll& poll_;
  properties::Pacer pacer_;
  /// Of the vertices in the component at hand; `no_vertex` for the rest.
  std::vector<Vertex> positions_;
  /// By position.
  std::vector<std::optional<RenamingId>> frames_;
  std::vector<std::vector<Vertex>> remainders_;
  std::vector<FairComponent> fair_;
};

}  // namespace

std::vector<FairComponent> fair_components(CyclicPart& part, const properties::Fairness& fairness,
                                           properties::Standard standard, const properties::Poll& poll) {
  if (part.renamings.can_move_instances()) {
    return QuotientRefinement(part, fairness, standard, poll).run();
  }
  return properties::FairCycles{part.graph, fairness, part.witnesses, standard, poll}.components_of(
      part.components);
}

}  // namespace trawl::checker::progress
