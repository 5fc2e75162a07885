#include "live/judge/reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "live/objects/secrets.h"

namespace trawl::live {
namespace {

using Groups = std::map<ObjectId, std::vector<Fields>>;

template <typename Value>
Value value_or_default(const std::map<ObjectId, Value>& map, const ObjectId& key) {
  const auto found = map.find(key);
  return found == map.end() ? Value() : found->second;
}

/// Objects that share a stable name are paired so that equal ones meet, and the others meet the most alike.
void compare_group(const ObjectId& id, std::vector<Fields> expected, std::vector<Fields> found,
                   std::vector<Difference>& differences) {
  if (expected.size() != found.size()) {
    differences.push_back(
        {Difference::Kind::Count, id, "", std::to_string(expected.size()), std::to_string(found.size())});
    return;
  }
  std::erase_if(expected, [&](const Fields& fields) {
    const auto equal = std::ranges::find(found, fields);
    return equal != found.end() && (found.erase(equal), true);
  });
  for (const Fields& fields : expected) {
    const auto nearest = std::ranges::min_element(
        found, {}, [&](const Fields& other) { return differing_paths(fields, other).size(); });
    for (const std::string& path : differing_paths(fields, *nearest)) {
      differences.push_back(
          {Difference::Kind::Field, id, path, value_at(fields, path), value_at(*nearest, path)});
    }
    found.erase(nearest);
  }
}

std::vector<Difference> compare_objects(const Groups& expected, const Groups& found) {
  std::vector<Difference> differences;
  for (const auto& [id, group] : expected) {
    compare_group(id, group, value_or_default(found, id), differences);
  }
  for (const auto& [id, group] : found) {
    if (!expected.contains(id)) {
      compare_group(id, {}, group, differences);
    }
  }
  std::ranges::stable_sort(differences, {}, &Difference::kind);
  return differences;
}

std::string times(const std::string& count) {
  if (count == "0" || count == "1") {
    return count == "0" ? "never" : "once";
  }
  return count + " times";
}

}  // namespace

std::string Difference::text() const {
  if (kind == Kind::Count && object.name.find('*') == std::string::npos &&
      expected.size() + found.size() == 2 && (expected == "0" || found == "0")) {
    return object.text() + (found == "0" ? " is missing" : " exists, and without a fault it does not");
  }
  if (kind == Kind::Count) {
    return fmt::format("{} of {}, where without a fault there are {}",
                       found == "1" ? "there is 1" : "there are " + found, object.text(), expected);
  }
  if (kind == Kind::Field) {
    return fmt::format("{}: {} is {}, and without a fault {}", object.text(), field, found, expected);
  }
  return fmt::format("{} is {} {}, and without a fault {}", object.text(),
                     kind == Kind::Creations ? "created" : "deleted", times(found), times(expected));
}

ObjectId Reference::stable(const Sighting& sighting) const {
  return {sighting.id.kind, names_.of(sighting.id.name_space, ""),
          names_.of(sighting.id.name, sighting.generated_from)};
}

Reference::View Reference::view_of(const StageRecord& record) const {
  Aliases aliases;
  for (const Sighting& sighting : record.known) {
    if (const std::string name = stable(sighting).name; name != sighting.id.name) {
      aliases.names[sighting.id.name] = name;
    }
  }
  const auto stable_id = [&](const Json& object) {
    return stable({id_of(object), text_at(object, "metadata/generateName")});
  };
  for (const Object& object : record.objects) {
    aliases.uids[text_at(*object, "metadata/uid")] = stable_id(*object).text();
  }
  View view;
  for (const Object& object : record.objects) {
    const ObjectId id = stable_id(*object);
    Fields& fields = view.objects[id].emplace_back(fields_of(*object, aliases));
    for (auto entry = varying_.lower_bound({id, ""}); entry != varying_.end() && entry->first.first == id;
         ++entry) {
      if (const std::string& path = entry->first.second; fields.erase(path) != 0 && !entry->second) {
        fields[path] = "<varies>";
      }
    }
  }
  for (const Sighting& sighting : record.created) {
    ++view.created[stable(sighting)];
  }
  for (const Sighting& sighting : record.deleted) {
    ++view.deleted[stable(sighting)];
  }
  return view;
}

void Reference::learn_names(const StageRecord& first, const StageRecord& latest) {
  std::map<std::string, std::array<std::set<std::string>, 2>> by_kind;
  for (const StageRecord* record : {&first, &latest}) {
    for (const Sighting& sighting : record->known) {
      by_kind[sighting.id.kind].at(record == &first ? 0 : 1).insert(stable(sighting).name);
    }
  }
  for (const auto& [kind, names] : by_kind) {
    names_.learn(names[0], names[1]);
  }
}

void Reference::refresh_views() {
  views_.clear();
  for (const std::vector<StageRecord>& run : runs_) {
    std::ranges::transform(run, std::back_inserter(views_.emplace_back()),
                           [this](const StageRecord& record) { return view_of(record); });
  }
}

std::optional<std::pair<std::size_t, std::vector<Difference>>> Reference::add(std::vector<StageRecord> run) {
  runs_.push_back(std::move(run));
  learn_names(runs_.front().back(), runs_.back().back());
  for (std::size_t stage = 0; stage < runs_.back().size(); ++stage) {
    const std::vector<Difference> differences =
        compare_objects(view_of(runs_.front()[stage]).objects, view_of(runs_.back()[stage]).objects);
    if (!differences.empty() && differences.front().kind == Difference::Kind::Count) {
      runs_.pop_back();
      return std::pair(stage, differences);
    }
    for (const Difference& difference : differences) {
      varying_[{difference.object, difference.field}] |=
          difference.expected == "absent" || difference.found == "absent";
    }
  }
  refresh_views();
  return std::nullopt;
}

/// An object of a generated name that comes and goes is a surplus that was mended. So is one that no run
/// without a fault has. But one that those runs keep, or make and delete, must be treated just as they do.
void Reference::compare_churn(std::size_t stage, const View& view,
                              std::vector<Difference>& differences) const {
  std::set<ObjectId> usual;
  for (const std::vector<View>& run : views_) {
    for (const auto& [id, group] : run[stage].objects) {
      usual.insert(id);
    }
    for (const auto& [id, count] : run[stage].deleted) {
      usual.insert(id);
    }
  }
  for (const ObjectId& id : usual) {
    for (const auto counts : {&View::deleted, &View::created}) {
      const auto count_in = [&](const std::vector<View>& run) {
        return value_or_default(run[stage].*counts, id);
      };
      const auto [least, most] = std::ranges::minmax_element(views_, {}, count_in);
      const int count = value_or_default(view.*counts, id);
      const bool is_short = count < count_in(*least);
      if (is_short || (count > count_in(*most) && id.name.find('*') == std::string::npos)) {
        differences.push_back(
            {counts == &View::created ? Difference::Kind::Creations : Difference::Kind::Deletions, id, "",
             std::to_string(count_in(is_short ? *least : *most)), std::to_string(count)});
      }
    }
  }
}

std::vector<Difference> Reference::compare(std::size_t stage, const StageRecord& record) const {
  const View view = view_of(record);
  std::vector<Difference> differences = compare_objects(views_.front()[stage].objects, view.objects);
  if (differences.empty()) {
    compare_churn(stage, view, differences);
  }
  for (Difference& difference : differences) {
    if (difference.object.kind == "Secret" && difference.field.starts_with(".data")) {
      for (std::string* value : {&difference.expected, &difference.found}) {
        *value = *value == "absent" ? *value : hidden_value;
      }
    }
  }
  return differences;
}

std::vector<std::pair<ObjectId, std::string>> Reference::varying_fields() const {
  std::vector<std::pair<ObjectId, std::string>> fields;
  fields.reserve(varying_.size());
  for (const auto& [field, may_be_absent] : varying_) {
    fields.push_back(field);
  }
  return fields;
}

}  // namespace trawl::live
