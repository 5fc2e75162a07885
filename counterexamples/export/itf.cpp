#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "counterexamples/export/formats.h"
#include "counterexamples/narrate/phrases.h"
#include "counterexamples/narrate/recording.h"

namespace trawl::counterexamples {
namespace {

using Json = nlohmann::ordered_json;
using model::Field;
using model::TypeForm;
using model::TypeKind;

/// The version of what this file puts under `#meta`, and of how it encodes Trawl's types.
constexpr int encoding_version = 1;
/// What Apalache puts in a variant that carries nothing.
constexpr const char* unit = "U_OF_UNIT";

Json integer(std::int64_t value) {
  return {{"#bigint", std::to_string(value)}};
}
Json variant(const std::string& tag, Json value) {
  return {{"tag", tag}, {"value", std::move(value)}};
}

/// ITF reads a record of just `tag` and `value` as a variant, so a struct must not be written with those
/// names.
std::string field_name(const ir::Type& record, const Field& field) {
  const bool looks_like_variant = record.fields.size() == 2 && record.find_field("value") != nullptr;
  return looks_like_variant && field.name == "tag" ? "tag_" : field.name;
}

std::string type_text(const ir::Type& type);

std::string struct_type_text(const ir::Type& type) {
  std::vector<std::string> parts;
  if (type.form == TypeForm::Fallible) {
    return fmt::format("Ok({}) | Err({})", type_text(*type.fields.back().type),
                       type_text(*type.fields.front().type->element));
  }
  if (type.form == TypeForm::Tagged) {
    for (const Field& member : std::span(type.fields).subspan(1)) {
      parts.push_back(fmt::format("{}({})", member.name, type_text(*member.type)));
    }
    return fmt::format("{}", fmt::join(parts, " | "));
  }
  for (const Field& field : type.fields) {
    parts.push_back(fmt::format("{}: {}", field_name(type, field), type_text(*field.type)));
  }
  return parts.empty() ? "UNIT" : fmt::format("{{ {} }}", fmt::join(parts, ", "));
}

std::string type_text(const ir::Type& type) {
  switch (type.kind) {
    case TypeKind::Bool:
      return "Bool";
    case TypeKind::Range:
    case TypeKind::Int:
      return "Int";
    case TypeKind::Enum:
    case TypeKind::Symmetric:
      return "Str";
    case TypeKind::Timer:
      return "Stopped(UNIT) | Running(Int) | Expired(UNIT)";
    case TypeKind::Optional:
      return fmt::format("Some({}) | None(UNIT)", type_text(*type.element));
    case TypeKind::Struct:
      return struct_type_text(type);
    case TypeKind::Array:
      return fmt::format("({}) -> ({})", type_text(*type.key), type_text(*type.element));
    case TypeKind::Set:
      return fmt::format("Set({})", type_text(*type.key));
    case TypeKind::Queue:
      break;
  }
  return fmt::format("Seq({})", type_text(*type.element));
}

Json scalar_json(const ir::Type& type, std::int64_t value) {
  switch (type.kind) {
    case TypeKind::Bool:
      return value != 0;
    case TypeKind::Enum:
    case TypeKind::Symmetric:
      return model::ValueFormatter().scalar(type, value);
    case TypeKind::Optional:
      return value == 0 ? variant("None", unit)
                        : variant("Some", scalar_json(*type.element, value - 1 + type.element->lo));
    case TypeKind::Timer:
      return value >= model::timer_running
                 ? variant("Running", integer(value - 1))
                 : variant(value == model::timer_stopped ? "Stopped" : "Expired", unit);
    default:
      return integer(value);
  }
}

class ValueWriter {
 public:
  explicit ValueWriter(const ir::Bits& state) : words_(state.data()) {}

  [[nodiscard]] Json value(const ir::Type& type, std::size_t offset) const {
    if (type.is_scalar) {
      return scalar_json(type, model::read_scalar(type, words_, offset));
    }
    switch (type.kind) {
      case TypeKind::Optional:
        return is_zero(offset, 1) ? variant("None", unit) : variant("Some", value(*type.element, offset + 1));
      case TypeKind::Struct:
        return record(type, offset);
      case TypeKind::Queue:
        return sequence(type, offset);
      default:
        return keyed(type, offset);
    }
  }

 private:
  [[nodiscard]] bool is_zero(std::size_t offset, std::size_t width) const {
    return model::count_ones(words_, offset, width) == 0;
  }

  [[nodiscard]] Json record(const ir::Type& type, std::size_t offset) const {
    const auto field_value = [&](const Field& field) { return value(*field.type, offset + field.offset); };
    if (type.form == TypeForm::Fallible) {
      const Field& error = type.fields.front();
      return is_zero(offset, error.type->bits) ? variant("Ok", field_value(type.fields.back()))
                                               : variant("Err", field_value(error).at("value"));
    }
    if (type.form == TypeForm::Tagged) {
      const Field& member = type.fields[1 + model::read_bits(words_, offset, type.tag()->bits)];
      return variant(member.name, field_value(member));
    }
    Json fields = Json::object();
    for (const Field& field : type.fields) {
      fields[field_name(type, field)] = field_value(field);
    }
    return fields.empty() ? Json(unit) : fields;
  }

  [[nodiscard]] Json sequence(const ir::Type& type, std::size_t offset) const {
    Json items = Json::array();
    for (std::size_t item = 0; item < model::read_bits(words_, offset, type.length_bits()); ++item) {
      items.push_back(value(*type.element, offset + type.length_bits() + item * type.element->bits));
    }
    return items;
  }

  [[nodiscard]] Json keyed(const ir::Type& type, std::size_t offset) const {
    const bool is_set = type.kind == TypeKind::Set;
    const std::size_t width = is_set ? 1 : type.element->bits;
    Json entries = Json::array();
    for (std::size_t cell = 0; cell < type.key->count(); ++cell, offset += width) {
      if ((is_set || type.form == TypeForm::Bag) && is_zero(offset, width)) {
        continue;
      }
      const Json key = scalar_json(*type.key, type.key->lo + static_cast<std::int64_t>(cell));
      entries.push_back(is_set ? key : Json::array({key, value(*type.element, offset)}));
    }
    return {{is_set ? "#set" : "#map", std::move(entries)}};
  }

  const ir::Word* words_;
};

Json step_meta(const ir::Program& program, const Step& step, const ir::Move& move) {
  Json meta = {{"action", step.action}, {"clock", step.clock}};
  if (move.instance == ir::time_passes) {
    meta["units"] = step.units;
    return meta;
  }
  const ir::Action& action = program.action_of(move.instance);
  const ir::Arguments& values = program.instances[move.instance].arguments;
  const std::size_t declared = values.size() - (action.role == ir::ActionRole::FairOutcome ? 1 : 0);
  Json arguments = Json::array();
  for (std::size_t position = 0; position < declared; ++position) {
    arguments.push_back(scalar_json(*action.parameters.types[position], values[position]));
  }
  meta["arguments"] = std::move(arguments);
  meta["resumes"] = step.resumes;
  meta["notes"] = step.notes;
  meta["faults"] = step.faults;
  return meta;
}

Json file_meta(const Trace& trace, const TraceSubject& subject) {
  Json values = Json::object();
  for (const auto& [name, value] : trace.values) {
    values[name] = integer(value);
  }
  Json meta = {{"format", "ITF"},
               {"format-description", "https://apalache-mc.org/docs/adr/015adr-trace.html"},
               {"trawl-encoding", encoding_version},
               {"source", subject.model},
               {"status", subject.is_violated ? "violation" : "ok"},
               {"property", subject.property},
               {"description", subject.description},
               {"failure", trace.failure.summary},
               {"values", std::move(values)},
               {"varTypes", Json::object()}};
  if (subject.variant) {
    meta["variant"] = *subject.variant;
  }
  return meta;
}

std::string name_of(const ir::Variable& variable) {
  return variable.component.empty() ? variable.name : variable.component + "." + variable.name;
}

std::string line_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string trace_itf(const Trace& trace, const TraceSubject& subject) {
  const ir::Program& program = trace.recording->program;
  const std::vector<NamedState>& snapshots = trace.recording->snapshots;
  std::vector<ir::Variable> variables;
  std::ranges::copy_if(program.variables, std::back_inserter(variables), &ir::Variable::is_shown);

  Json meta = file_meta(trace, subject);
  Json names = Json::array();
  for (const ir::Variable& variable : variables) {
    names.push_back(name_of(variable));
    meta["varTypes"][name_of(variable)] = type_text(*variable.type);
  }
  // The step that closes a loop leads to a state that is already listed.
  if (goes_round(trace)) {
    meta["loopStep"] = step_meta(program, trace.steps.back(), snapshots[trace.steps.size()].move);
  }

  std::vector<std::string> states;
  for (std::size_t index = 0; index < trace.steps.size() + (goes_round(trace) ? 0 : 1); ++index) {
    Json state = {{"#meta", {{"index", index}}}};
    if (index > 0) {
      state["#meta"].update(step_meta(program, trace.steps[index - 1], snapshots[index].move));
    }
    for (const ir::Variable& variable : variables) {
      state[name_of(variable)] = ValueWriter(snapshots[index].state).value(*variable.type, variable.offset);
    }
    states.push_back(line_of(state));
  }
  const std::string loop = trace.loop_start ? fmt::format(",\n  \"loop\": {}", *trace.loop_start) : "";
  return fmt::format("{{\n  \"#meta\": {},\n  \"vars\": {},\n  \"states\": [\n    {}\n  ]{}\n}}\n",
                     line_of(meta), line_of(names), fmt::join(states, ",\n    "), loop);
}

}  // namespace trawl::counterexamples
