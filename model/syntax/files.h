// Follows a model's imports. The trees live as long as the Files that parsed them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/syntax/ast.h"

namespace trawl::syntax {

/// A model's own file and all that it imports, parsed. The whole library counts as one file.
class Files {
 public:
  /// Throws InputError for bad syntax, a file that cannot be read, or files that import each other.
  /// `stand_ins` are imported in place of the files at their paths.
  explicit Files(const SourcePtr& source, std::vector<SourcePtr> stand_ins = {});

  [[nodiscard]] const File& root() const { return root_; }
  /// What an import at the top level of one of these files names.
  [[nodiscard]] const File& imported_by(const Decl& import) const { return *targets_.at(&import); }
  [[nodiscard]] const std::vector<SourcePtr>& imported_sources() const { return sources_; }

 private:
  void follow_imports(const File& file, std::vector<std::string>& chain);
  const File& load_library();
  const File& load_file(const Decl& import, std::vector<std::string>& chain);

  File root_;
  bool has_library_ = false;
  std::vector<SourcePtr> stand_ins_;
  std::map<std::string, File> by_path_;
  std::map<const Decl*, const File*> targets_;
  std::vector<SourcePtr> sources_;
};

}  // namespace trawl::syntax
