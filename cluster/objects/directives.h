// The `trawl/` annotations. One that is misspelt, misplaced or odd is understood or refused, since to pass
// over it could turn a rule off.
#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cluster/objects/field.h"
#include "support/diagnostic.h"

namespace trawl::cluster {

class DirectiveReader {
 public:
  /// A workload may also have them on its templates. Throws InputError.
  Directives read(const YamlField& object, bool is_workload);
  /// For the metadata of an object that Trawl skips.
  void note_strays(const YamlField& metadata);
  /// Throws InputError for one that has no effect where it is, unless a workload has it too: charts copy
  /// common annotations to every object.
  void check_strays() const;

 private:
  /// A directive's name and value.
  using Setting = std::pair<std::string, std::string>;

  void note_stray(const YamlField& field, const std::string& name);

  std::set<Setting> on_workloads_;
  std::vector<std::pair<Setting, InputError>> strays_;
};

/// Gives an annotation from outside, in place of their own, to the workloads that `target` names as KIND/NAME
/// or KIND/NAMESPACE/NAME. Returns whether there is any. Throws InputError for a bad key or value.
bool annotate(Objects& objects, const std::string& target, const std::string& key, const std::string& value);

}  // namespace trawl::cluster
