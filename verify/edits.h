// What the user has written otherwise in a design than in its baseline, and the models that lie between the
// two.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/check.h"

namespace trawl::verify {

/// A stretch of changed lines, or one setting of a variant. The lines of one side may be absent.
struct SourceEdit {
  std::vector<counterexamples::SourceLine> removed;
  std::vector<counterexamples::SourceLine> added;
};

class SourceEdits {
 public:
  /// Of the request's variant against another of the same model, with all that each inherits.
  static SourceEdits between_variants(const CheckRequest& request, const std::string& baseline);
  /// Of the request's model against another, with the user's files that both import.
  static SourceEdits between_files(const CheckRequest& request, const ir::Program& program,
                                   const ir::Program& baseline);

  [[nodiscard]] const std::vector<SourceEdit>& list() const { return edits_; }
  /// The request with only the edits for which `is_kept` is set. Its model need not compile.
  [[nodiscard]] CheckRequest with_only(const std::vector<bool>& is_kept) const;

 private:
  struct Piece {
    /// What both sides say, or else the position of an edit.
    std::string same;
    std::optional<std::size_t> edit;
  };

  struct File {
    std::string path;
    std::vector<Piece> pieces;
  };

  explicit SourceEdits(CheckRequest request) : request_(std::move(request)) {}

  void add_file(const Source& before, const Source& after);
  void add_same(std::string text);
  void add_edit(SourceEdit edit);

  CheckRequest request_;
  /// The model first.
  std::vector<File> files_;
  std::vector<SourceEdit> edits_;
};

}  // namespace trawl::verify
