// Who takes each step: the name that the user or Kubernetes gave it, and the process that it runs in.
#pragma once

#include <map>
#include <set>
#include <string>

#include "counterexamples/story/vocabulary.h"

namespace trawl::counterexamples {

class Cast {
 public:
  /// Both must outlive it.
  Cast(const Recording& recording, const Vocabulary& vocabulary);

  /// The instance is a declared one, and no copy.
  [[nodiscard]] Actor actor_of(ir::InstanceId instance, const IdentityNames& names) const;
  /// "scale(2)".
  [[nodiscard]] std::string action_of(ir::InstanceId instance, const IdentityNames& names) const;
  /// The process whose memory a cell is a part of, if any.
  [[nodiscard]] ProcessName owner_of(const StateCell& cell) const;

 private:
  /// The component that an action speaks for, and what that is called.
  struct Role {
    std::string component;
    std::string name;
  };

  [[nodiscard]] ProcessName process_of(const ir::Type* index, std::int64_t replica) const;
  [[nodiscard]] ProcessName process_of(ir::InstanceId instance) const;
  [[nodiscard]] std::optional<Role> declared_role(std::string component) const;
  [[nodiscard]] Role role_of(ir::InstanceId instance) const;

  const ir::Program& program_;
  const Vocabulary& vocabulary_;
  /// By the type of their replicas.
  std::map<const ir::Type*, std::string> processes_;
  /// By component.
  std::map<std::string, std::string> titles_;
  /// For each name, the components that act under it in this run.
  std::map<std::string, std::set<std::string>> bearers_;
};

}  // namespace trawl::counterexamples
