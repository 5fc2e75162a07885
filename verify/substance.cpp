#include "verify/substance.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/syntax/ast.h"

namespace trawl::verify {
namespace {

using syntax::Decl;
using syntax::DeclKind;

/// The modules that nothing instantiates. It reads the syntax tree, so a module that any variant uses counts
/// as used.
class IdleModules {
 public:
  explicit IdleModules(const ir::Program& program) : file_(syntax::parse_file(program.source)) {
    for (const Decl& decl : file_.declarations) {
      if (decl.kind == DeclKind::Module) {
        idle_[decl.name.text] = &decl;
      }
    }
    follow_instances(file_.declarations);
  }

  /// The names of those that declare something of one of these kinds.
  [[nodiscard]] std::vector<syntax::Name> with(std::initializer_list<DeclKind> kinds) const {
    std::vector<syntax::Name> names;
    for (const auto& [name, module] : idle_) {
      if (declares(*module, kinds)) {
        names.push_back(module->name);
      }
    }
    return names;
  }

 private:
  static bool declares(const Decl& decl, std::initializer_list<DeclKind> kinds) {
    const auto inside = [&](const Decl& member) { return declares(member, kinds); };
    return std::ranges::count(kinds, decl.kind) != 0 || std::ranges::any_of(decl.members, inside) ||
           std::ranges::any_of(decl.else_members, inside);
  }

  void follow_instances(const std::vector<Decl>& declarations) {
    for (const Decl& decl : declarations) {
      if (decl.kind == DeclKind::Instance) {
        if (const auto used = idle_.extract(decl.value->operands.front().name.text)) {
          follow_instances(used.mapped()->members);
        }
      } else if (decl.kind != DeclKind::Module || !idle_.contains(decl.name.text)) {
        follow_instances(decl.members);
        follow_instances(decl.else_members);
      }
    }
  }

  syntax::File file_;
  std::map<std::string, const Decl*> idle_;
};

}  // namespace

void require_substance(const ir::Program& program) {
  const bool has_actions =
      std::ranges::count(program.actions, ir::ActionRole::Declared, &ir::Action::role) != 0;
  const bool has_properties = !program.properties.empty();
  if (has_actions && has_properties) {
    return;
  }
  const std::string problem = fmt::format("there is nothing to check in {}", program.source->path());
  const IdleModules idle(program);
  for (const auto& [is_present, kind] :
       {std::pair(has_actions, DeclKind::Action), std::pair(has_properties, DeclKind::Property)}) {
    if (const std::vector<syntax::Name> modules = idle.with({kind}); !is_present && !modules.empty()) {
      const syntax::Name& module = modules.front();
      throw NothingToCheck(
          {module.span, fmt::format("{}: nothing instantiates module {}", problem, module.text),
           fmt::format("add 'component Name = {}(…)', or check a model that imports this file",
                       module.text)});
    }
  }
  if (!has_actions && !has_properties && !program.functions[program.init].effects.fails) {
    throw NothingToCheck(
        {{},
         problem + ": it has no action and no property",
         "'trawl new' writes a model to start from; a file to import is checked with its importer"});
  }
}

std::vector<std::string> idle_controllers(const ir::Program& program, const checker::SearchResult& result) {
  std::map<std::string, bool> has_run;
  for (std::size_t number = 0; number < program.actions.size(); ++number) {
    const ir::Action& action = program.actions[number];
    if (action.span.in_library() && action.full_name().ends_with(".Client.reconcile")) {
      has_run[action.component.substr(0, action.component.rfind('.'))] |= result.actions_ran[number];
    }
  }
  std::vector<std::string> controllers;
  for (const auto& [controller, ran] : has_run) {
    if (!ran && result.stop == checker::Stop::Exhausted && result.errors.status != checker::Status::Refuted) {
      controllers.push_back(controller);
    }
  }
  return controllers;
}

std::vector<Warning> warnings_of_idle_modules(const ir::Program& program) {
  std::vector<Warning> warnings;
  for (const syntax::Name& module : IdleModules(program).with({DeclKind::Action, DeclKind::Property})) {
    warnings.push_back({"module-never-used",
                        fmt::format("nothing instantiates module {}, so it is not checked", module.text),
                        module.span.place()});
  }
  return warnings;
}

}  // namespace trawl::verify
