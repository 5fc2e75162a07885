// The sizes that autoscalers may give the workloads around a subject.
#pragma once

#include <cstddef>
#include <vector>

#include "cluster/scenarios/scope.h"

namespace trawl::cluster::scenarios {

/// Walks from all of them at their least to all at their most, a pod at a step, so that it meets the size
/// at which a shared limit is just full. `given` must outlive it.
class Neighbours {
 public:
  Neighbours(const Problem& given, std::size_t subject, Scenario scenario, Rule rule);

  /// Takes the next step, if there is one.
  bool grow();
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] std::vector<Resized> resized() const;
  /// Whether they can use up a quota or a node's room.
  [[nodiscard]] bool share_a_limit() const { return share_a_limit_; }

 private:
  const Problem* given_;
  Problem problem_;
  Indices scaled_;
  std::size_t turn_ = 0;
  bool has_begun_ = false;
  bool share_a_limit_ = false;
};

}  // namespace trawl::cluster::scenarios
