#include "counterexamples/saved/saved_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "counterexamples/export/json.h"
#include "model/base/limits.h"
#include "model/syntax/library.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/json_extent.h"

namespace trawl::counterexamples {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* format_name = "trawl-trace";
constexpr std::int64_t format_version = 1;
constexpr SizeLimit largest_trace = {std::size_t{128} << 20, "a saved trace"};
constexpr std::size_t deepest_nesting = 64;
constexpr std::size_t most_members = 10'000;
constexpr const char* where_from = "'trawl check MODEL --trace FILE.json' saves a trace";

Json source_json(const SourcePtr& source) {
  return {{"path", source->path()}, {"text", source->text()}};
}

Json with_effects(Json json, const StepEffects& effects) {
  json["choices"] = effects.choices;
  json["notes"] = effects.notes;
  json["faults"] = effects.faults;
  json["changes"] = changes_json(effects.changes);
  return json;
}

Json step_json(const SavedStep& step) {
  if (step.units != 0) {
    return {{"action", step.action}, {"units", step.units}};
  }
  Json json = {{"action", step.action},
               {"instance", step.instance},
               {"arguments", named_json(step.arguments)},
               {"resumes", step.resumes},
               {"pauses", step.effects.pauses}};
  if (!step.picked.empty()) {
    json["picked"] = step.picked;
  }
  return with_effects(std::move(json), step.effects);
}

/// A value in the file that knows where it stands, so that it can say what is wrong with it.
class JsonField {
 public:
  JsonField(const Json& json, const std::string& file, std::string place = "")
      : json_(json), file_(file), place_(std::move(place)) {}

  void require(bool fact, std::string_view otherwise) const {
    if (!fact) {
      throw InputError({{}, fmt::format("{} is damaged: '{}' {}", file_, place_, otherwise), where_from});
    }
  }

  [[nodiscard]] bool has(const char* name) const { return json_.is_object() && json_.contains(name); }
  [[nodiscard]] bool is_null() const { return json_.is_null(); }

  [[nodiscard]] JsonField operator[](const char* name) const {
    require(json_.is_object(), "must be an object");
    const std::string place = place_ + (place_.empty() ? "" : ".") + name;
    JsonField(json_, file_, place).require(has(name), "is missing");
    return {json_.at(name), file_, place};
  }

  [[nodiscard]] std::vector<JsonField> items() const {
    require(json_.is_array(), "must be a list");
    std::vector<JsonField> items;
    for (const Json& item : json_) {
      items.emplace_back(item, file_, fmt::format("{}[{}]", place_, items.size()));
    }
    return items;
  }

  [[nodiscard]] std::vector<std::pair<std::string, JsonField>> members() const {
    require(json_.is_object(), "must be an object");
    std::vector<std::pair<std::string, JsonField>> members;
    for (auto member = json_.begin(); member != json_.end(); ++member) {
      members.emplace_back(member.key(), JsonField(member.value(), file_, place_ + "." + member.key()));
    }
    return members;
  }

  [[nodiscard]] std::string text() const {
    require(json_.is_string(), "must be a string");
    return json_.get<std::string>();
  }

  [[nodiscard]] bool flag() const {
    require(json_.is_boolean(), "must be true or false");
    return json_.get<bool>();
  }

  [[nodiscard]] std::int64_t number() const {
    require(json_.is_number_integer(), "must be a whole number");
    const auto value = json_.get<std::int64_t>();
    require(value >= 0 || !json_.is_number_unsigned(), "is too large");
    return value;
  }

 private:
  const Json& json_;
  const std::string& file_;
  std::string place_;
};

std::vector<std::string> read_texts(const JsonField& list) {
  std::vector<std::string> texts;
  for (const JsonField& item : list.items()) {
    texts.push_back(item.text());
  }
  return texts;
}

std::vector<NamedValue> read_named(const JsonField& object) {
  std::vector<NamedValue> values;
  for (const auto& [name, value] : object.members()) {
    values.push_back({name, value.text()});
  }
  return values;
}

SourcePtr read_model(const JsonField& source) {
  std::string text = source["text"].text();
  source["text"].require(text.size() <= model::limits::source_bytes, "is longer than a model may be");
  return make_source(source["path"].text(), std::move(text));
}

StepEffects read_effects(const JsonField& step) {
  StepEffects effects{.notes = read_texts(step["notes"]), .faults = read_texts(step["faults"])};
  for (const JsonField& choice : step["choices"].items()) {
    effects.choices.push_back(choice.number());
  }
  for (const JsonField& change : step["changes"].items()) {
    effects.changes.push_back({change["name"].text(), change["before"].text(), change["after"].text()});
  }
  return effects;
}

SavedStep read_step(const JsonField& field) {
  SavedStep step{.action = field["action"].text()};
  if (field.has("units")) {
    step.instance = step.action;
    step.units = field["units"].number();
    field["units"].require(step.units > 0, "must be at least 1");
    return step;
  }
  step.instance = field["instance"].text();
  step.arguments = read_named(field["arguments"]);
  step.picked = field.has("picked") ? field["picked"].text() : "";
  step.resumes = field["resumes"].flag();
  step.effects = read_effects(field);
  step.effects.pauses = field["pauses"].flag();
  return step;
}

/// Tells one release's library from another's.
std::string library_digest() {
  std::string texts;
  for (const syntax::LibraryFile& file : syntax::library_files()) {
    texts += file.text;
  }
  return fmt::format("{:016x}", std::hash<std::string>()(texts));
}

SavedRun read_run(const JsonField& root) {
  SavedRun run{.start = read_effects(root["start"]), .actions = read_texts(root["actions"])};
  run.has_other_library = !root.has("library") || root["library"].text() != library_digest();
  for (const JsonField& step : root["steps"].items()) {
    run.steps.push_back(read_step(step));
  }
  if (const JsonField loop_start = root["loop_start"]; !loop_start.is_null()) {
    run.loop_start = static_cast<std::size_t>(loop_start.number());
    loop_start.require(run.loop_start <= run.steps.size(), "is not among the steps");
  }
  return run;
}

model::Settings read_settings(const JsonField& root) {
  model::Settings settings;
  if (!root["variant"].is_null()) {
    settings.variant = root["variant"].text();
  }
  for (NamedValue& definition : read_named(root["settings"])) {
    settings.definitions.push_back({std::move(definition.name), std::move(definition.value)});
  }
  settings.allow_cuts = root["allow_cuts"].flag();
  if (root.has("faults_in_all")) {
    settings.faults = root["faults_in_all"].number();
    root["faults_in_all"].require(settings.faults >= 0, "must not be negative");
  }
  if (root.has("users")) {
    std::ranges::transform(root["users"].items(), std::back_inserter(settings.users), &JsonField::text);
  }
  for (const JsonField& source : root["imports"].items()) {
    settings.imports.push_back(read_model(source));
  }
  return settings;
}

Json parse(const std::string& path) {
  const std::string text = read_file(path, largest_trace);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError({{}, fmt::format("{} is in UTF-16", path), "save it as UTF-8"});
  }
  // An object that keeps its order takes quadratic time to build, and recursion to copy.
  if (const JsonExtent extent = measure_json(text);
      extent.depth >= deepest_nesting || extent.members > most_members) {
    throw InputError(
        {{}, fmt::format("{} is not a saved trace: an object is too deep or too wide", path), where_from});
  }
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    const SourcePtr source = make_source(path, text);
    const std::size_t mark_bytes = text.size() - source->text().size();
    const auto offset = static_cast<std::uint32_t>(
        std::min(std::max(error.byte, mark_bytes + 1) - mark_bytes - 1, source->text().size()));
    throw InputError({{source.get(), offset, offset},
                      error.byte > text.size() ? "this is not a whole saved trace: the file ends too soon"
                                               : "this is not a saved trace: it is not valid JSON",
                      where_from});
  } catch (const Json::out_of_range&) {
    throw InputError({{}, fmt::format("{} is damaged: a number is too large", path), where_from});
  }
}

}  // namespace

std::string saved_trace_text(const SavedTrace& trace) {
  const model::Settings& settings = trace.settings;
  Json json = {{"format", format_name},
               {"version", format_version},
               {"property", trace.property},
               {"binding", named_json(trace.binding)},
               {"variant", settings.variant ? Json(*settings.variant) : Json()},
               {"settings", Json::object()},
               {"allow_cuts", settings.allow_cuts},
               {"users", settings.users},
               {"values", Json::object()},
               {"start", with_effects(Json::object(), trace.run.start)},
               {"steps", Json::array()},
               {"loop_start", trace.run.loop_start ? Json(*trace.run.loop_start) : Json()},
               {"actions", trace.run.actions},
               {"model", source_json(trace.source)},
               {"imports", Json::array()}};
  for (const model::Definition& definition : settings.definitions) {
    json["settings"][definition.name] = definition.value;
  }
  if (!trace.run.has_other_library) {
    json["library"] = library_digest();
  }
  if (settings.faults) {
    json["faults_in_all"] = *settings.faults;
  }
  for (const auto& [name, value] : trace.values) {
    json["values"][name] = value;
  }
  for (const SavedStep& step : trace.run.steps) {
    json["steps"].push_back(step_json(step));
  }
  for (const SourcePtr& source : settings.imports) {
    json["imports"].push_back(source_json(source));
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

SavedTrace read_saved_trace(const std::string& path) {
  const Json json = parse(path);
  const JsonField root(json, path);
  if (!root.has("format") || json.at("format") != format_name) {
    throw InputError({{}, fmt::format("{} is not a saved trace", path), where_from});
  }
  const std::int64_t version = root["version"].number();
  if (version > format_version) {
    throw InputError({{},
                      fmt::format("{} has format version {}, and this release reads up to version {}", path,
                                  version, format_version),
                      "replay it with a newer Trawl"});
  }
  root["version"].require(version >= 1, "must be at least 1");
  SavedTrace trace{.source = read_model(root["model"]),
                   .settings = read_settings(root),
                   .property = root["property"].text(),
                   .binding = read_named(root["binding"]),
                   .run = read_run(root)};
  for (const auto& [name, value] : root["values"].members()) {
    trace.values.emplace_back(name, value.number());
  }
  return trace;
}

}  // namespace trawl::counterexamples
