#include "live/judge/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace trawl::live {
namespace {

/// In a shape, `9` is a digit and `x` a hexadecimal one.
bool starts_with_shape(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() &&
         std::equal(shape.begin(), shape.end(), text.begin(), [](char wanted, unsigned char found) {
           if (wanted == '9' || wanted == 'x') {
             return (wanted == '9' ? std::isdigit(found) : std::isxdigit(found)) != 0;
           }
           return wanted == static_cast<char>(found) || (wanted == 'T' && found == ' ');
         });
}

/// Whatever the object, the server or a stand-in picks these.
bool is_assigned(const std::string& key) {
  constexpr std::array keys = {"resourceVersion",     "clusterIP", "clusterIPs", "nodePort",
                               "healthCheckNodePort", "podIP",     "podIPs"};
  return std::ranges::count(keys, key) != 0;
}

class Flattener {
 public:
  Flattener(const Json& object, const Aliases& aliases)
      : aliases_(aliases), generation_(at(object, "metadata/generation")) {
    add(object, "");
  }

  Fields fields;

 private:
  [[nodiscard]] std::string masked(std::string text) const {
    constexpr std::string_view uid_shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    constexpr std::string_view time_shape = "9999-99-99T99:99:99";
    for (auto name = aliases_.names.rbegin(); name != aliases_.names.rend(); ++name) {
      for (std::size_t at = 0; (at = text.find(name->first, at)) != std::string::npos;
           at += name->second.size()) {
        text.replace(at, name->first.size(), name->second);
      }
    }
    for (std::size_t at = 0; at + time_shape.size() <= text.size(); ++at) {
      const std::string_view rest = std::string_view(text).substr(at);
      if (starts_with_shape(rest, uid_shape)) {
        const auto owner = aliases_.uids.find(text.substr(at, uid_shape.size()));
        text.replace(at, uid_shape.size(),
                     fmt::format("<UID of {}>", owner == aliases_.uids.end() ? "nothing" : owner->second));
      } else if (starts_with_shape(rest, time_shape)) {
        text.replace(at, rest.find_first_not_of("0123456789.:+-Z", time_shape.size()), "<time>");
      }
    }
    return text;
  }

  void add(const Json& value, const std::string& path) {
    if (value.is_object()) {
      add_members(value, path);
    } else if (value.is_array()) {
      add_items(value, path);
    } else if (!value.is_null()) {
      fields[path] = json_text(value.is_string() ? Json(masked(value)) : value);
    }
  }

  void add_members(const Json& map, const std::string& path) {
    // A condition's words depend on the way to it: a Deployment has "found" a ReplicaSet, or "created" it.
    const bool is_condition = map.contains("type") && map.contains("status") && path.ends_with(']');
    for (const auto& member : map.items()) {
      const std::string& key = member.key();
      const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
      const std::string inner = std::ranges::all_of(key, is_plain) && masked(key) == key
                                    ? fmt::format("{}.{}", path, key)
                                    : fmt::format("{}[{}]", path, json_text(masked(key)));
      if ((path == ".metadata" && (key == "generation" || key == "uid" || key == "managedFields")) ||
          (is_condition && (key == "reason" || key == "message"))) {
        continue;
      }
      if (is_assigned(key)) {
        fields[inner] = member.value() == "None" ? "\"None\"" : "<assigned>";
      } else if (key == "observedGeneration") {
        fields[inner] = member.value() == generation_ ? "<current>" : "<behind>";
      } else {
        add(member.value(), inner);
      }
    }
  }

  /// Items that have names may come in any order.
  void add_items(const Json& list, const std::string& path) {
    std::map<std::string, int> uses;
    for (std::size_t index = 0; index < list.size(); ++index) {
      const Json& item = list[index];
      std::string label = std::to_string(index);
      if (path == ".metadata.finalizers") {
        fields[fmt::format("{}[{}]", path, json_text(item))] = "present";
        continue;
      }
      if (const std::string key = item.contains("name") ? "name" : "type"; !text_at(item, key).empty()) {
        label = fmt::format("{}={}", key, masked(text_at(item, key)));
      }
      const int use = ++uses[label];
      add(item, fmt::format("{}[{}{}]", path, label, use == 1 ? "" : fmt::format("#{}", use)));
    }
  }

  const Aliases& aliases_;
  const Json& generation_;
};

}  // namespace

Fields fields_of(const Json& object, const Aliases& aliases) {
  return Flattener(object, aliases).fields;
}

std::vector<std::string> differing_paths(const Fields& one, const Fields& other) {
  std::vector<Fields::value_type> differing;
  std::ranges::set_symmetric_difference(one, other, std::back_inserter(differing));
  std::vector<std::string> paths;
  for (const auto& [path, value] : differing) {
    if (paths.empty() || paths.back() != path) {
      paths.push_back(path);
    }
  }
  return paths;
}

std::string value_at(const Fields& fields, const std::string& path) {
  const auto found = fields.find(path);
  return found == fields.end() ? "absent" : found->second;
}

}  // namespace trawl::live
