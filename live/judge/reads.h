// What an invariant reads. In jq a misspelt field is null and passes in silence, so the paths in its text are
// looked for in the objects that it is given.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "live/objects/object.h"

namespace trawl::live {

class InvariantReads {
 public:
  /// `lists` are the names at the top of its input.
  InvariantReads(const std::string& program, const std::set<std::string>& lists);

  [[nodiscard]] bool names(const std::string& list) const { return lists_.contains(list); }
  /// Adds to `seen` the lists and paths to which this member of a list gives a value.
  void look_at(const std::string& list, const Json& object, std::set<std::string>& seen) const;

  /// Such as ".metadata.labels.rol".
  [[nodiscard]] std::vector<std::string> never_seen(const std::set<std::string>& seen) const;
  /// Whether all its lists were always empty, or all its fields always null.
  [[nodiscard]] bool is_vacuous(const std::set<std::string>& seen) const;

 private:
  std::set<std::string> lists_;
  std::set<std::vector<std::string>> paths_;
  bool reads_input_ = false;
};

}  // namespace trawl::live
