#include "cluster/patches/yaml_edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "cluster/objects/field.h"

namespace trawl::cluster {
namespace {

using Kind = yaml::Value::Kind;
using Path = std::span<const std::string>;

constexpr std::size_t no_offset = std::string_view::npos;

const yaml::Entry* entry_at(const yaml::Value& holder, const std::string& step) {
  const std::size_t equals = step.find('=');
  for (std::size_t index = 0; index < holder.entries.size(); ++index) {
    const yaml::Entry& entry = holder.entries[index];
    const bool is_chosen_item =
        equals == no_offset
            ? step == std::to_string(index)
            : YamlField(*entry.value).at(step.substr(0, equals)).scalar() == step.substr(equals + 1);
    if (entry.key == nullptr ? is_chosen_item : entry.key->text == step) {
      return &entry;
    }
  }
  return nullptr;
}

class YamlEditor {
 public:
  YamlEditor(const yaml::Value& root, EditedText& edited)
      : root_(root), text_(root.span.source->text()), edited_(edited) {}

  bool edit_field(Path path, const std::optional<std::string>& value) {
    const yaml::Value* holder = &root_;
    for (;; path = path.subspan(1)) {
      const yaml::Entry* entry = entry_at(*holder, path.front());
      if (entry == nullptr) {
        return !value || (holder->kind == Kind::Map && insert(*holder, path, *value));
      }
      if (path.size() > 1 && !entry->value->entries.empty()) {
        holder = entry->value;
        continue;
      }
      if (entry->key == nullptr) {
        return false;
      }
      const std::size_t begin = start_of(*entry->key);
      if (value) {
        edited_.replace(begin, end_of(*holder, *entry), entry_text(*holder, path, *value));
        return true;
      }
      return path.size() > 1 || remove(*holder, *entry);
    }
  }

  /// Only for an object that is a document of its own.
  bool edit_object(const std::optional<std::string>& added) {
    const std::size_t begin = line_start(first_offset_in(root_));
    if (is_flow(root_) || begin != first_offset_in(root_)) {
      return false;
    }
    const std::size_t end = std::min(text_.find("\n---", begin), text_.size() - 1) + 1;
    if (added) {
      edited_.replace(end, end, "---\n" + *added);
    } else if (end < text_.size()) {
      edited_.replace(begin, text_.find('\n', end) + 1, "");
    } else {
      const std::size_t divider = text_.rfind("\n---", begin);
      edited_.replace(divider == no_offset ? begin : divider + 1, end, "");
    }
    return true;
  }

 private:
  [[nodiscard]] std::size_t line_start(std::size_t offset) const {
    return offset == 0 ? 0 : text_.rfind('\n', offset - 1) + 1;
  }

  [[nodiscard]] bool is_quote(std::size_t offset) const {
    return text_[offset] == '"' || text_[offset] == '\'';
  }

  /// With its opening quote.
  [[nodiscard]] std::size_t start_of(const yaml::Value& scalar) const {
    const std::size_t begin = scalar.span.begin;
    return begin > 0 && !scalar.is_plain && is_quote(begin - 1) ? begin - 1 : begin;
  }

  static const yaml::Entry& first_entry(const yaml::Value& map) {
    return *std::ranges::min_element(map.entries, {},
                                     [](const yaml::Entry& entry) { return entry.key->span.begin; });
  }

  [[nodiscard]] std::size_t first_offset_in(const yaml::Value& map) const {
    return start_of(*first_entry(map).key);
  }

  [[nodiscard]] bool is_flow(const yaml::Value& map) const { return text_[map.span.begin] == '{'; }

  /// Before any comment on its last line.
  [[nodiscard]] std::size_t end_of(const yaml::Value& map, const yaml::Entry& entry) const {
    const std::size_t begin = start_of(*entry.key);
    if (is_flow(map)) {
      return end_in_flow(begin);
    }
    const std::size_t column = begin - line_start(begin);
    std::size_t end = text_.find('\n', begin);
    for (std::size_t line = end + 1; line < text_.size(); line = text_.find('\n', line) + 1) {
      const std::size_t first = text_.find_first_not_of(' ', line);
      if (text_[first] == '\n' || text_[first] == '#') {
        continue;
      }
      if (first - line < column || (first - line == column && !text_.substr(first).starts_with("- "))) {
        break;
      }
      end = text_.find('\n', line);
    }
    const bool is_bare = entry.value->is_plain && !entry.value->text.empty() &&
                         entry.value->span.begin > begin &&
                         text_.substr(entry.value->span.begin).starts_with(entry.value->text);
    return is_bare ? entry.value->span.end : end;
  }

  [[nodiscard]] std::size_t end_in_flow(std::size_t at) const {
    for (int depth = 0; at < text_.size() && (depth > 0 || (text_[at] != ',' && text_[at] != '}')); ++at) {
      if (is_quote(at)) {
        const char quote = text_[at];
        for (++at; at + 1 < text_.size() && text_[at] != quote;
             at += quote == '"' && text_[at] == '\\' ? 2 : 1) {
        }
      }
      depth += text_[at] == '{' || text_[at] == '[' ? 1 : 0;
      depth -= text_[at] == '}' || text_[at] == ']' ? 1 : 0;
    }
    return text_.find_last_not_of(" \n", at - 1) + 1;
  }

  /// In the style of the map's other entries.
  [[nodiscard]] std::string entry_text(const yaml::Value& map, Path path, std::string value) const {
    const std::size_t first = first_offset_in(map);
    const bool is_json = is_flow(map) && text_[first] == '"';
    if (is_json) {
      yaml::read_documents(*make_source("", value + "\n"),
                           [&](const yaml::Value& read) { value = YamlField(read).json(); });
    }
    std::string text;
    for (std::size_t level = 0; level < path.size(); ++level) {
      if (level > 0) {
        text += is_flow(map) ? " {" : "\n" + std::string(first - line_start(first) + (2 * level), ' ');
      }
      text += is_json ? fmt::format("\"{}\":", path[level]) : path[level] + ":";
    }
    return text + " " + value + std::string(is_flow(map) ? path.size() - 1 : 0, '}');
  }

  /// After the map's first entry, which is where `replicas` or `name` tends to be.
  bool insert(const yaml::Value& map, Path path, const std::string& value) {
    const std::size_t first = first_offset_in(map);
    const std::size_t end = end_of(map, first_entry(map));
    const std::string indent = "\n" + std::string(first - line_start(first), ' ');
    if (is_flow(map)) {
      const bool has_own_lines = line_start(first) > map.span.begin;
      edited_.replace(end, end, "," + (has_own_lines ? indent : " ") + entry_text(map, path, value));
    } else {
      const std::size_t line_end = text_.find('\n', end);
      edited_.replace(line_end, line_end, indent + entry_text(map, path, value));
    }
    return true;
  }

  bool remove(const yaml::Value& map, const yaml::Entry& entry) {
    const std::size_t begin = start_of(*entry.key);
    const std::size_t end = end_of(map, entry);
    const std::size_t before = text_.find_last_not_of(" \n", begin - 1);
    if (!is_flow(map)) {
      if (before != no_offset && before >= line_start(begin)) {
        return false;
      }
      edited_.replace(line_start(begin), text_.find('\n', end) + 1, "");
    } else if (text_[before] == ',') {
      edited_.replace(before, end, "");
    } else {
      edited_.replace(begin, text_.find_first_not_of(", \n", end), "");
    }
    return true;
  }

  const yaml::Value& root_;
  std::string_view text_;
  EditedText& edited_;
};

}  // namespace

bool apply_edit(const FieldEdit& edit, const Document& document, EditedText& text) {
  YamlEditor editor(*document.tree, text);
  return edit.path.empty() ? editor.edit_object(edit.yaml) : editor.edit_field(edit.path, edit.yaml);
}

}  // namespace trawl::cluster
