// From a line of the input to the place in the user's repository where it was written.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster/charts/render.h"
#include "cluster/objects/objects.h"

namespace trawl::cluster {

struct ManifestLine {
  /// The template or the file that it was rendered from, if that is found; else the input.
  std::string file;
  /// 0 if it is not known.
  std::size_t line = 0;
  std::string input_file;
  std::size_t input_line = 0;
  /// As Helm's `# Source:` names it; else empty.
  std::string template_name;

  /// "web.yaml:12", "chart/templates/web.yaml:9 (<stdin>:340)" or "chart/templates/web.yaml (<stdin>:340)".
  [[nodiscard]] std::string text() const;
};

/// It looks at the repository only when it is first asked for a place that needs that.
class Origins {
 public:
  void add(const std::vector<InputText>& texts, const std::vector<Rendering>& renderings,
           const Objects& objects);

  [[nodiscard]] ManifestLine locate(const std::string& file, std::size_t line) const;
  /// Of the input; empty if there is no such line.
  [[nodiscard]] std::string_view line_text(const std::string& file, std::size_t line) const;

 private:
  [[nodiscard]] const std::vector<std::string>& repository_files() const;
  /// Empty if there is none, or several.
  [[nodiscard]] std::string chart_for(const RenderedTemplate& rendered) const;
  void find_template(const RenderedTemplate& rendered, ManifestLine& location) const;
  void find_written_field(ManifestLine& location) const;

  std::map<std::string, InputText> texts_;
  std::map<std::string, Rendering> renderings_;
  std::vector<RenderedTemplate> templates_;
  /// By their files, in the order of their lines.
  std::map<std::string, std::vector<Document>> documents_;

  mutable std::optional<std::vector<std::string>> repository_files_;
  /// What may have gone into each text.
  mutable std::map<std::string, std::vector<Document>> written_;
  mutable std::map<std::pair<std::string, std::size_t>, ManifestLine> located_;
};

}  // namespace trawl::cluster
