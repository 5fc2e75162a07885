// Which variables go with which actions, so that a diagram can put them in the lane of their actor.
//
// The parts of a module that are indexed alike, such as Operator.Client[Id1] and Operator.Cache.Watch[Id1],
// are one running process, Operator[Id1].
#pragma once

#include <map>
#include <string>

#include "counterexamples/diagram/state_table.h"

namespace trawl::counterexamples {

class Lanes {
 public:
  explicit Lanes(const ir::Program& program);

  [[nodiscard]] std::string of(ir::InstanceId instance) const;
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
