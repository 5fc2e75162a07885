// One state, seen as a graph: the identities are its vertices, and each cell that is not zero says something
// about those among its keys and its value. A cell that speaks of two or more is a link.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "checker/symmetry/identity_layout.h"
#include "checker/symmetry/ranking.h"

namespace trawl::checker {

/// Nothing allocates after construction.
///
/// The links that still join two tied identities are kept first, and callers pass their number as
/// `live_links`. Links are reordered only among the live ones, so a number stays good for as long as its
/// ranking does.
class IdentityGraph {
 public:
  explicit IdentityGraph(const IdentityLayout& layout);

  /// Reads `state`, signs every identity with no regard to ranks, and returns the number of links.
  std::size_t load(const ir::Word* state);
  /// Signs the tied identities with the ranks of their neighbours, and returns how many links are still live.
  std::size_t sign_ties(const Ranking& ranking, std::size_t live_links);
  /// Signs each tied identity with the cluster that live links join it to. It is entangled if that cluster
  /// has two members of one tie.
  void sign_clusters(const Ranking& ranking, std::size_t live_links);
  [[nodiscard]] Signature* signatures() { return signatures_.data(); }

  /// Whether every renaming among `members`, who are tied, leaves the state as it is.
  bool are_interchangeable(std::span<const Slot> members, std::size_t live_links);
  /// Writes the renamed state. `result` may be the state that was loaded, which ends this graph's use.
  void write(const Slot* images, ir::Word* result) const;

 private:
  struct Fact {
    const Cell* cell = nullptr;
    ir::Word value = 0;
  };

  struct Link {
    ir::Word hash = 0;
    const Fact* fact = nullptr;
    std::span<const Slot> members;
  };

  [[nodiscard]] bool trial_keeps_links(std::size_t live_links) const;
  Slot cluster_of(Slot slot);

  const IdentityLayout* layout_;
  const ir::Word* state_ = nullptr;
  std::vector<Fact> facts_;
  std::size_t fact_count_ = 0;
  std::vector<Link> links_;
  std::vector<Slot> link_members_;
  std::vector<Signature> signatures_;
  /// The identity permutation, between uses.
  std::vector<Slot> trial_;
  /// A union-find forest.
  std::vector<Slot> cluster_parents_;
  /// For each cluster's root, the rank of the last member that was counted.
  std::vector<std::uint32_t> last_ranks_;
};

}  // namespace trawl::checker
