#include "counterexamples/story/cast.h"

#include <fmt/format.h>

namespace trawl::counterexamples {
namespace {

constexpr const char* api_server = "api-server";

std::string outermost(const std::string& component) {
  return component.substr(0, component.find('.'));
}

}  // namespace

Cast::Cast(const Recording& recording, const Vocabulary& vocabulary)
    : program_(recording.program), vocabulary_(vocabulary) {
  for (const ir::DeclaredNote& note : program_.declared_notes) {
    if (note.tag == "actor") {
      titles_[note.component] = note.words.empty() ? note.component : note.words;
    } else if (note.tag == "process" && note.is_from_library) {
      processes_[note.fields.at("replicas").type] = note.component;
    }
  }
  for (std::size_t step = 1; step < recording.snapshots.size(); ++step) {
    if (const ir::InstanceId instance = recording.snapshots[step].move.instance;
        instance != ir::time_passes) {
      Role role = role_of(instance);
      bearers_[role.name].insert(std::move(role.component));
    }
  }
}

ProcessName Cast::process_of(const ir::Type* index, std::int64_t replica) const {
  const auto process = processes_.find(index);
  return process == processes_.end()
             ? ProcessName()
             : ProcessName{process->second, static_cast<std::size_t>(replica - index->lo)};
}

ProcessName Cast::process_of(ir::InstanceId instance) const {
  const ir::Arguments& arguments = program_.instances[instance].arguments;
  return arguments.empty()
             ? ProcessName()
             : process_of(program_.action_of(instance).parameters.types.front(), arguments.front());
}

ProcessName Cast::owner_of(const StateCell& cell) const {
  return cell.variable->per_instance ? process_of(cell.keys.front().first, cell.keys.front().second)
                                     : ProcessName();
}

/// That of the nearest component around this one that declares any.
std::optional<Cast::Role> Cast::declared_role(std::string component) const {
  while (!component.empty() && !titles_.contains(component)) {
    const std::size_t dot = component.rfind('.');
    component.resize(dot == std::string::npos ? 0 : dot);
  }
  return component.empty() ? std::nullopt : std::optional(Role{component, titles_.at(component)});
}

Cast::Role Cast::role_of(ir::InstanceId instance) const {
  const ir::Action& action = program_.action_of(instance);
  const std::string& component = action.component;
  if (!action.span.in_library()) {
    return declared_role(component).value_or(Role{component, component.empty() ? action.name : component});
  }
  const std::string process = process_of(instance).component;
  if (const DeclaredKind* kind = vocabulary_.kind_named(component); kind != nullptr && process.empty()) {
    return kind->is_external ? Role{component, component} : Role{"", api_server};
  }
  const std::string whole = process.empty() ? outermost(component) : process;
  return declared_role(component).value_or(declared_role(process).value_or(Role{whole, whole}));
}

Actor Cast::actor_of(ir::InstanceId instance, const IdentityNames& names) const {
  const ir::Action& action = program_.action_of(instance);
  const Role role = role_of(instance);
  Actor actor{role.name, process_of(instance), action.component.empty()};
  if (actor.is_action) {
    return actor;
  }
  if (!actor.process.component.empty()) {
    const bool has_peers = action.parameters.types.front()->count() > 1;
    actor.name += has_peers ? fmt::format("-{}", actor.process.replica + 1) : "";
  } else if (action.per_instance && !action.span.in_library() && !is_lone(*action.parameters.types.front())) {
    actor.name +=
        fmt::format("[{}]", vocabulary_.text(*action.parameters.types.front(),
                                             program_.instances[instance].arguments.front(), names));
  }
  if (const auto bearers = bearers_.find(role.name);
      bearers != bearers_.end() && bearers->second.size() > 1 && role.component != role.name) {
    actor.name += fmt::format(" ({})", outermost(role.component));
  }
  return actor;
}

std::string Cast::action_of(ir::InstanceId instance, const IdentityNames& names) const {
  const ir::Action& action = program_.action_of(instance);
  const ir::Arguments& arguments = program_.instances[instance].arguments;
  std::vector<std::string> values;
  for (std::size_t position = action.per_instance ? 1 : 0; position < arguments.size(); ++position) {
    if (const ir::Type& type = *action.parameters.types[position]; !is_lone(type)) {
      values.push_back(vocabulary_.text(type, arguments[position], names));
    }
  }
  return values.empty() ? action.name : fmt::format("{}({})", action.name, fmt::join(values, ", "));
}

}  // namespace trawl::counterexamples
