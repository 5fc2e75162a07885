// Names that mean the same in every run: the random part of a generated name becomes "*".
#pragma once

#include <set>
#include <string>
#include <utility>

namespace trawl::live {

class StableNames {
 public:
  /// `generated_from` is the object's `generateName`, if it has one.
  [[nodiscard]] std::string of(const std::string& name, const std::string& generated_from) const;

  /// Learns the form of the names that a controller makes up by itself, from the stable names of one kind in
  /// two runs.
  void learn(const std::set<std::string>& first, const std::set<std::string>& second);
  /// Such as "backup-*".
  [[nodiscard]] std::set<std::string> learned() const;

 private:
  /// What comes before and after the part that varies.
  std::set<std::pair<std::string, std::string>> forms_;
  std::set<std::string> fixed_;
};

}  // namespace trawl::live
