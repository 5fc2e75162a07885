// The editor's documents, and what the compiler finds in them.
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
  /// Valid until a document changes.
  const check::Entity* entity = nullptr;
};

/// The documents that an editor has open, whose text counts in place of what is on disk.
class OpenDocuments {
 public:
  void set_text(const std::string& uri, std::string text);
  void close(const std::string& uri);
  /// Call it when a file on disk may have changed: documents with imports are then analysed again.
  void outdate_importers();
  /// Null unless it is open.
  [[nodiscard]] const Source* source(const std::string& uri) const;

  /// Analyses each document that may have changed since the last call.
  std::vector<Complaints> refresh();
  /// As of the last refresh.
  [[nodiscard]] std::optional<Occurrence> name_at(const std::string& uri, TextPosition position) const;
  [[nodiscard]] DocumentRange location_of(Span span) const;

 private:
  struct Document {
    std::string uri;
    SourcePtr source;
    /// Of the last text that parsed, so that hovers still work while one part is half typed.
    model::Analysis analysis;
    bool is_outdated = true;
  };

  [[nodiscard]] Complaint complaint_about(const LocatedError& problem, const Source& source) const;
  [[nodiscard]] std::string uri_for(const std::string& path) const;

  /// By path.
  std::map<std::string, Document> documents_;
};

}  // namespace trawl::lsp
