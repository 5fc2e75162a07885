// All that one job needs: a control plane of its own, with what the test installs, and the test's helper.
// Jobs share nothing, so a controller may use any namespace, and objects that are in none.
#pragma once

#include "live/control_plane/api.h"
#include "live/control_plane/servers.h"
#include "live/judge/observer.h"
#include "live/objects/secrets.h"

namespace trawl::live {

struct CommandResult {
  /// Such as "exits with status 1". Empty if it has succeeded.
  std::string failure;
  std::string output;
  std::string log;
};

/// Its calls throw SurroundingsFailed and ConnectionLost, and InputError for what the test is to blame for.
class Rig {
 public:
  Rig(const Site& site, const Test& test, Secrets& secrets, int job);

  /// Puts the cluster and the helper back as they were, and empties the folder of the run.
  void reset();
  /// Null if the test has no command for it.
  Json dump_helper();
  /// With a KUBECONFIG that goes straight to the API server. Calls `meanwhile` until it ends.
  CommandResult run_command(const ShellCommand& command, Duration limit,
                            const std::function<void()>& meanwhile);

  /// For a copy of the controller, with a home and a port of its own.
  [[nodiscard]] Launch controller_launch(const std::vector<std::string>& command,
                                         const std::string& kubeconfig);
  [[nodiscard]] std::filesystem::path controller_log() const { return folder_ / "run/controller.log"; }
  /// 0 if the controller serves no webhook.
  [[nodiscard]] int webhook_port() const { return webhook_port_; }

  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] const Test& test() const { return test_; }
  [[nodiscard]] Secrets& secrets() { return secrets_; }
  [[nodiscard]] Servers& servers() { return servers_; }
  [[nodiscard]] Api& api() { return api_; }
  [[nodiscard]] Observer& observer() { return *observer_; }

 private:
  void install(const Manifest& manifest);
  void install_crds();
  void install_namespaces();
  [[nodiscard]] Json client_config(const Json& given) const;
  [[nodiscard]] Launch launch_of(const ShellCommand& command) const;
  std::string run_helper(const ShellCommand& command, const char* name, Duration retries_for);

  const Site& site_;
  const Test& test_;
  Secrets& secrets_;
  std::filesystem::path folder_;
  int webhook_port_;
  /// What Trawl adds to the environment of the user's programs.
  Environment variables_;
  Environment command_environment_;
  Servers servers_;
  Api api_;
  std::optional<Observer> observer_;
  int launches_ = 0;
};

/// Bad input that shows only once the servers run.
[[noreturn]] void reject_at(const Place& place, const std::string& message, const std::string& hint = "");

}  // namespace trawl::live
