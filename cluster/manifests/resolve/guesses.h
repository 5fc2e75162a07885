// Facts that the input leaves out. Whoever needs one asks for a guess, and is run again for each of the
// others.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cluster/objects/objects.h"

namespace trawl::cluster {

struct MissingFact {
  /// "claim data is not in the input". With the namespace, it identifies the fact.
  std::string lack;
  std::string name_space;
  /// What it could be, each to follow "if": "claim data is ReadWriteOnce".
  std::vector<std::string> possibilities;
  /// "add the PersistentVolumeClaim to the input".
  std::string remedy;
  Place place;
  /// The positions of the workloads that asked.
  std::set<std::size_t> askers;

  [[nodiscard]] std::string key() const { return name_space + "/" + lack; }
};

class Guesses {
 public:
  /// For each fact's key, an index into its possibilities. A fact that is not listed gets the first.
  using Choices = std::map<std::string, std::size_t>;

  explicit Guesses(Choices choices = {}) : choices_(std::move(choices)) {}

  /// Which of the possibilities to take.
  std::size_t ask(const MissingFact& fact, std::size_t asker) {
    asked_.try_emplace(fact.key(), fact).first->second.askers.insert(asker);
    const auto choice = choices_.find(fact.key());
    return choice == choices_.end() ? 0 : choice->second;
  }

  /// The same choices, for workloads that are numbered apart.
  [[nodiscard]] Guesses unasked() const { return Guesses(choices_); }

  /// Adds what was asked of those, with `offset` added to each position.
  void take_over(const Guesses& other, std::size_t offset) {
    for (auto [key, fact] : other.asked_) {
      for (const std::size_t asker : std::exchange(fact.askers, {})) {
        ask(fact, asker + offset);
      }
    }
  }

  [[nodiscard]] const std::map<std::string, MissingFact>& asked() const { return asked_; }

 private:
  Choices choices_;
  std::map<std::string, MissingFact> asked_;
};

}  // namespace trawl::cluster
