#include "live/judge/reads.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>

namespace trawl::live {
namespace {

using Path = std::vector<std::string>;

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Finds each chain of field accesses, such as `.a[0]["b"]?.c`, in a program that is known to compile.
class PathScanner {
 public:
  explicit PathScanner(std::string_view program) : rest_(program) {
    while (!rest_.empty()) {
      if (rest_.front() == '#') {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (rest_.front() == '.') {
        take_path();
      } else if (rest_.front() == '"' || is_word_letter(rest_.front())) {
        const std::string word = take_key();
        if (rest_.starts_with(':')) {
          made_up.insert(word);
        }
      } else {
        rest_.remove_prefix(1);
      }
    }
  }

  std::vector<Path> paths;
  /// The keys of the objects that the program builds, and those of `to_entries`.
  std::set<std::string> made_up = {"key", "value"};

 private:
  /// A word, or a string.
  std::string take_key() {
    const bool is_quoted = rest_.starts_with('"');
    std::size_t end = is_quoted ? 1 : 0;
    while (end < rest_.size() && (is_quoted ? rest_[end] != '"' : is_word_letter(rest_[end]))) {
      end += rest_[end] == '\\' ? 2 : 1;
    }
    std::string key(is_quoted ? rest_.substr(1, end - 1) : rest_.substr(0, end));
    rest_.remove_prefix(std::min(end + (is_quoted ? 1 : 0), rest_.size()));
    return key;
  }

  void take_path() {
    Path path;
    while (!rest_.empty()) {
      const std::size_t index_end = rest_.find_first_not_of("-0123456789", 1);
      if (rest_.starts_with('[') && index_end < rest_.size() && rest_[index_end] == ']') {
        rest_.remove_prefix(index_end + 1);
      } else if (rest_.starts_with("[\"")) {
        rest_.remove_prefix(1);
        path.push_back(take_key());
        rest_.remove_prefix(rest_.starts_with(']') ? 1 : 0);
      } else if (rest_.starts_with('.') || rest_.starts_with('?')) {
        const bool is_dot = rest_.starts_with('.');
        rest_.remove_prefix(1);
        if (const std::string key = is_dot ? take_key() : "";
            !key.empty() && std::isdigit(static_cast<unsigned char>(key[0])) == 0) {
          path.push_back(key);
        }
      } else {
        break;
      }
    }
    paths.push_back(path);
  }

  std::string_view rest_;
};

/// It picks objects out, or is null in most sound runs, and so proves nothing either way.
bool is_neutral(const Path& path) {
  const std::set<std::string> fields = {"name", "namespace", "deletionTimestamp"};
  return path.empty() || path == Path{"kind"} || path == Path{"apiVersion"} || path == Path{"metadata"} ||
         (path.size() <= 2 && (path.size() == 1 || path.front() == "metadata") &&
          fields.contains(path.back()));
}

bool leads_to_value(const Json& value, std::span<const std::string> path) {
  if (path.empty()) {
    return !value.empty();
  }
  if (value.contains(path.front()) && leads_to_value(value[path.front()], path.subspan(1))) {
    return true;
  }
  // `[]` goes through a map as it does through a list.
  return value.is_structured() && std::any_of(value.begin(), value.end(), [&](const Json& part) {
           return (part.is_array() || part.contains(path.front())) && leads_to_value(part, path);
         });
}

bool occurs_in(const Json& value, const Path& path) {
  return leads_to_value(value, path) ||
         (value.is_structured() &&
          std::any_of(value.begin(), value.end(), [&](const Json& part) { return occurs_in(part, path); }));
}

std::string path_text(const Path& path) {
  return fmt::format(".{}", fmt::join(path, "."));
}

}  // namespace

InvariantReads::InvariantReads(const std::string& program, const std::set<std::string>& lists) {
  const PathScanner scanner(program);
  reads_input_ = !scanner.paths.empty();
  for (Path path : scanner.paths) {
    if (!path.empty() && lists.contains(path.front())) {
      lists_.insert(path.front());
      path.erase(path.begin());
    } else if (!path.empty() && scanner.made_up.contains(path.front())) {
      path.erase(path.begin());
    }
    if (!is_neutral(path)) {
      paths_.insert(path);
    }
  }
}

void InvariantReads::look_at(const std::string& list, const Json& object, std::set<std::string>& seen) const {
  if (!lists_.empty() && !names(list)) {
    return;
  }
  seen.insert(path_text({list}) + "[]");
  for (const Path& path : paths_) {
    if (!seen.contains(path_text(path)) && occurs_in(object, path)) {
      seen.insert(path_text(path));
    }
  }
}

std::vector<std::string> InvariantReads::never_seen(const std::set<std::string>& seen) const {
  std::vector<std::string> missing;
  for (const std::string& list : lists_) {
    missing.push_back(path_text({list}) + "[]");
  }
  std::ranges::transform(paths_, std::back_inserter(missing), path_text);
  std::erase_if(missing, [&](const std::string& text) { return seen.contains(text); });
  return missing;
}

bool InvariantReads::is_vacuous(const std::set<std::string>& seen) const {
  const auto is_seen = [&](const Path& path) { return seen.contains(path_text(path)); };
  return !reads_input_ || seen.empty() || (!paths_.empty() && std::ranges::none_of(paths_, is_seen));
}

}  // namespace trawl::live
