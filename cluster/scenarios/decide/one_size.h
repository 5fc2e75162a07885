// Decides a question at one size of each workload, with models.
#pragma once

#include "cluster/scenarios/search/searches.h"

namespace trawl::cluster::scenarios {

class OneSize {
 public:
  /// All must outlive it. Without `names`, a violation gets no trace and no grade.
  OneSize(const DeciderOptions& options, Searches& searches, const Names* names)
      : options_(options), searches_(searches), names_(names) {}

  /// Without `may_search` it only follows runs, which costs little.
  Decision decide(const ModelScope& scope, bool may_search);

  /// Keeps the model whose search would show what has been proved otherwise, unless it is too large.
  void keep_model_of(const ModelScope& scope);
  std::vector<WrittenModel> take_models() { return std::exchange(models_, {}); }

 private:
  /// A model of a scope, and what it says.
  struct Evidence {
    ModelScope scope;
    std::vector<Blockage> obstacles;
    std::shared_ptr<const ModelAnswer> outcome;
  };

  Evidence look_at(const ModelScope& whole, bool may_search);
  Evidence search(const ModelScope& scope);
  std::optional<Evidence> failing_run(const ModelScope& scope);
  Decision decision_from(Evidence evidence, const ModelScope& whole);
  bool find_certain_start(Evidence& evidence);
  void keep(const ModelScope& scope, const std::string& suffix, const ScenarioModel& model);

  const DeciderOptions& options_;
  Searches& searches_;
  const Names* names_;
  std::vector<WrittenModel> models_;
};

/// That the scenario has no healthy state to start from.
Decision without_a_start(const ModelScope& scope);

}  // namespace trawl::cluster::scenarios
