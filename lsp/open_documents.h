#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lsp/places.h"
#include "model/analysis.h"

namespace trawl::lsp {

struct Complaint {
  TextRange range;
  std::string message;
  /// Where the error really is, when that is in an imported file.
  std::optional<DocumentRange> cause;
};

/// All that is wrong with one document.
struct Complaints {
  std::string uri;
  std::vector<Complaint> errors;
};

/// A name in a document.
struct Occurrence {
  TextRange range;
  /// Valid until the workspace changes.
  const check::Entity* entity = nullptr;
};

/// The documents that an editor has open, whose text counts in place of what is on disk.
class OpenDocuments {
 public:
  void set_text(const std::string& uri, std::string text);
  void close(const std::string& uri);
  /// Something on disk may have changed.
  void outdate_importers();
  /// Null unless it is open.
  [[nodiscard]] const model::Source* source(const std::string& uri) const;

  /// Analyses each document that may have changed since the last call.
  std::vector<Complaints> refresh();
  /// As of the last refresh.
  [[nodiscard]] std::optional<Occurrence> name_at(const std::string& uri, TextPosition position) const;
  [[nodiscard]] DocumentRange location_of(model::Span span) const;

 private:
  struct Document {
    std::string uri;
    model::SourcePtr source;
    /// The last that parsed, which serves for the rest of a text while one part is being typed.
    model::Analysis analysis;
    bool is_outdated = true;
  };

  [[nodiscard]] Complaint complaint_about(const LocatedError& problem, const model::Source& source) const;
  [[nodiscard]] std::string uri_for(const std::string& path) const;

  /// By path.
  std::map<std::string, Document> documents_;
};

}  // namespace trawl::lsp
