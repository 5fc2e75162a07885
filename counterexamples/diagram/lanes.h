// Which lane of a diagram each action and variable belongs to.
//
// A reader wants a lane for each running process, not for each of its parts. So the parts of a module that
// are indexed alike, such as Operator.Client[Id1] and Operator.Cache.Watch[Id1], share the lane
// Operator[Id1].
#pragma once

#include <map>
#include <string>

#include "counterexamples/diagram/state_table.h"

namespace trawl::counterexamples {

class Lanes {
 public:
  struct Actor {
    std::string lane;
    /// The action's name, with the components that the lane leaves out.
    std::string action;
  };

  explicit Lanes(const ir::Program& program);

  [[nodiscard]] Actor of(ir::InstanceId instance) const;
  [[nodiscard]] std::string of(const StateSlot& slot) const;

 private:
  struct Indexed {
    const ir::Type* index = nullptr;
    bool acts = false;
  };

  /// Whether `name` is an indexed component, or a module that is built around one.
  [[nodiscard]] bool is_process(const std::string& name, const ir::Type* index) const;
  /// The outermost process that `component` is, or is a part of.
  [[nodiscard]] std::string process_of(const std::string& component, const ir::Type* index) const;

  const ir::Program& program_;
  std::map<std::string, Indexed> indexed_;
};

}  // namespace trawl::counterexamples
