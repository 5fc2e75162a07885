#include "cluster/origins/origins.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "cluster/objects/field.h"
#include "cluster/origins/template_lines.h"
#include "cluster/origins/written_fields.h"
#include "support/diagnostic.h"
#include "support/repository.h"

namespace trawl::cluster {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

/// Null if it cannot be read, which only means that its lines are not known.
SourcePtr text_if_readable(const std::string& path) {
  try {
    return is_file(path) ? read_text(path) : nullptr;
  } catch (const InputError&) {
    return nullptr;
  }
}

/// Helm starts a template's name with that of its chart, which need not be that of its folder.
bool is_chart_named(const std::string& chart_file, const std::string& name) {
  const SourcePtr source = text_if_readable(chart_file);
  bool is_named = false;
  try {
    if (source != nullptr) {
      yaml::read_documents(
          *source, [&](const yaml::Value& root) { is_named |= YamlField(root).at("name").scalar() == name; });
    }
  } catch (const InputError&) {
    return false;
  }
  return is_named;
}

}  // namespace

std::string ManifestLine::text() const {
  const std::string input = fmt::format("{}:{}", input_file, input_line);
  if (file == input_file) {
    return template_name.empty() ? input : fmt::format("{} (from {})", input, template_name);
  }
  return line == 0 ? fmt::format("{} ({})", file, input) : fmt::format("{}:{} ({})", file, line, input);
}

void Origins::add(const std::vector<InputText>& texts, const std::vector<Rendering>& renderings,
                  const Objects& objects) {
  for (const InputText& text : texts) {
    texts_.emplace(text.source->path(), text);
  }
  for (const Rendering& rendering : renderings) {
    renderings_.emplace(rendering.name, rendering);
  }
  templates_.insert(templates_.end(), objects.templates.begin(), objects.templates.end());
  for (const Document& document : objects.documents) {
    if (texts_.at(document.meta.place.file).is_piped) {
      documents_[document.meta.place.file].push_back(document);
    }
  }
}

std::string_view Origins::line_text(const std::string& file, std::size_t line) const {
  const auto text = texts_.find(file);
  return text == texts_.end() || line == 0 ? "" : text->second.source->line_text(line);
}

ManifestLine Origins::locate(const std::string& file, std::size_t line) const {
  const auto [entry, is_new] = located_.try_emplace({file, line}, ManifestLine{file, line, file, line});
  if (is_new) {
    const auto rendered = std::ranges::find_if(templates_, [&](const RenderedTemplate& each) {
      return each.file == file && std::cmp_less_equal(each.first_line, line) &&
             std::cmp_less_equal(line, each.last_line);
    });
    if (rendered != templates_.end()) {
      find_template(*rendered, entry->second);
    } else if (documents_.contains(file)) {
      find_written_field(entry->second);
    }
  }
  return entry->second;
}

const std::vector<std::string>& Origins::repository_files() const {
  constexpr std::size_t most_entries = 50'000;
  if (repository_files_) {
    return *repository_files_;
  }
  repository_files_.emplace();
  std::error_code error;
  fs::recursive_directory_iterator entry(fs::proximate(repository_root("."), error),
                                         fs::directory_options::skip_permission_denied, error);
  for (std::size_t seen = 0; !error && entry != fs::end(entry) && seen < most_entries;
       entry.increment(error), ++seen) {
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (path.extension() == ".yaml" || path.extension() == ".yml") {
      repository_files_->push_back(fs::proximate(path, error).string());
    }
  }
  std::ranges::sort(*repository_files_);
  return *repository_files_;
}

std::string Origins::chart_for(const RenderedTemplate& rendered) const {
  if (const auto rendering = renderings_.find(rendered.file); rendering != renderings_.end()) {
    return rendering->second.path;
  }
  std::vector<fs::path> charts;
  for (const fs::path file : repository_files()) {
    if (file.filename() == "Chart.yaml" &&
        is_chart_named(file, rendered.path.substr(0, rendered.path.find('/')))) {
      charts.push_back(file.has_parent_path() ? file.parent_path() : ".");
    }
  }
  if (charts.size() > 1) {
    std::erase_if(charts, [](const fs::path& chart) { return *chart.begin() == ".."; });
  }
  return charts.size() == 1 ? charts.front().string() : "";
}

void Origins::find_template(const RenderedTemplate& rendered, ManifestLine& location) const {
  location.template_name = rendered.path;
  const InputText& input = texts_.at(rendered.file);
  const fs::path chart = chart_for(rendered);
  const fs::path inner = fs::path(rendered.path.substr(rendered.path.find('/') + 1)).lexically_normal();
  const bool is_inside = !chart.empty() && inner.is_relative() && !inner.empty() && *inner.begin() != "..";
  if (const SourcePtr source = is_inside ? text_if_readable((chart / inner).lexically_normal()) : nullptr) {
    location.file = source->path();
    location.line = template_line_of(
        *input.source,
        {static_cast<std::size_t>(rendered.first_line), static_cast<std::size_t>(rendered.last_line)},
        location.input_line, *source);
  } else if (input.is_piped) {
    // The template is in an archive, so what the user can change are the values.
    location.file = chart.empty() ? rendered.path : chart.string();
    location.line = 0;
    for (const char* name : {"Chart.yaml", "values.yaml"}) {
      location.file = !chart.empty() && is_file(chart / name) ? (chart / name).lexically_normal().string()
                                                              : location.file;
    }
  }
}

void Origins::find_written_field(ManifestLine& location) const {
  const auto rendering = renderings_.find(location.input_file);
  const bool is_kustomized =
      rendering != renderings_.end() && rendering->second.renderer == Renderer::Kustomize;
  const auto [written, is_new] = written_.try_emplace(location.input_file);
  if (is_new) {
    written->second =
        skim_documents(is_kustomized ? files_of_kustomization(rendering->second.path) : repository_files());
  }
  if (is_kustomized) {
    location.file = kustomization_in(rendering->second.path);
    location.line = 0;
  }
  const std::vector<Document>& built = documents_.at(location.input_file);
  const auto next = std::ranges::find_if(built, [&](const Document& each) {
    return std::cmp_greater(each.tree->span.line(), location.input_line);
  });
  if (next == built.begin()) {
    return;
  }
  const Document& document = next[-1];
  // Nothing says that a pipe came from this repository, so there the containers must be the same too.
  const auto essence_of = [](const Document& object) {
    const YamlField spec = object.root().at("spec");
    return spec.at("template") ? spec.at("template.spec.containers").digest() : spec.digest();
  };
  std::vector<Document> sources;
  std::ranges::copy_if(written->second, std::back_inserter(sources), [&](const Document& each) {
    return each.meta.kind == document.meta.kind &&
           (is_kustomized || essence_of(each) == essence_of(document));
  });
  const std::vector<Place> places = places_of_field(document, static_cast<int>(location.input_line), sources);
  if (places.size() == 1 || (is_kustomized && !places.empty())) {
    location.file = places.front().file;
    location.line = static_cast<std::size_t>(places.front().line);
  }
}

}  // namespace trawl::cluster
