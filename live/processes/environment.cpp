#include "live/processes/environment.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <mutex>

namespace trawl::live {
namespace {

namespace fs = std::filesystem;

bool leads_to_a_cluster(std::string_view name) {
  constexpr std::array starts = {"KUBERNETES_SERVICE_", "KUBERNETES_PORT", "KUBERNETES_MASTER", "KUBECONFIG",
                                 "KUBE_CONFIG",         "KUBECACHEDIR",    "HELM_KUBE",         "K8S_AUTH_"};
  return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

class LoopbackSocket {
 public:
  explicit LoopbackSocket(int port)
      : address_{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}} {}
  LoopbackSocket(const LoopbackSocket&) = delete;
  LoopbackSocket& operator=(const LoopbackSocket&) = delete;
  ~LoopbackSocket() { close(descriptor_); }

  bool connects() { return connect(descriptor_, address(), sizeof address_) == 0; }

  int bound_port() {
    socklen_t size = sizeof address_;
    if (bind(descriptor_, address(), size) != 0 || getsockname(descriptor_, address(), &size) != 0) {
      throw std::system_error(errno, std::generic_category(), "no port on loopback is free");
    }
    return ntohs(address_.sin_port);
  }

 private:
  sockaddr* address() { return reinterpret_cast<sockaddr*>(&address_); }

  sockaddr_in address_;
  int descriptor_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

}  // namespace

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Environment sealed_environment(const fs::path& home, const std::string& kubeconfig) {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::size_t equals = text.find('='); equals != std::string::npos && !leads_to_a_cluster(text)) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  fs::create_directories(home / ".kube");
  std::ofstream(home / ".kube/config") << kubeconfig;
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(variable("HOME"), ignored)) {
    if (path.filename() != ".kube") {
      fs::create_symlink(fs::absolute(path), home / path.filename(), ignored);
    }
  }
  environment["HOME"] = home;
  environment["KUBECONFIG"] = home / ".kube/config";
  // Not every client keeps loopback from the user's HTTP proxy.
  const std::string direct = variable("no_proxy").empty() ? variable("NO_PROXY") : variable("no_proxy");
  environment["NO_PROXY"] = environment["no_proxy"] =
      direct == "*" ? direct : "127.0.0.1,localhost" + (direct.empty() ? "" : "," + direct);
  return environment;
}

std::vector<std::string> expand_variables(std::vector<std::string> arguments, const Environment& variables) {
  for (const auto& [name, value] : variables) {
    const std::string mark = fmt::format("$({})", name);
    for (std::string& argument : arguments) {
      for (std::size_t at = 0; (at = argument.find(mark, at)) != std::string::npos; at += value.size()) {
        argument.replace(at, mark.size(), value);
      }
    }
  }
  return arguments;
}

int free_port() {
  constexpr std::size_t remembered = 500;
  static std::mutex mutex;
  static std::deque<int> given;
  const std::scoped_lock lock(mutex);
  int port = 0;
  do {
    port = LoopbackSocket(0).bound_port();
  } while (std::ranges::count(given, port) != 0);
  given.push_front(port);
  given.resize(std::min(given.size(), remembered));
  return port;
}

bool is_listening(int port) {
  return LoopbackSocket(port).connects();
}

std::string random_token() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

}  // namespace trawl::live
