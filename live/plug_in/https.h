// HTTP/1.1 over TLS on loopback, with calls that block. The plug-in implements it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace trawl::live {

/// By their names in lower case, and without those that only describe one connection.
using Headers = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method;
  std::string target;
  Headers headers;
  std::string body;
};

struct HttpResponse {
  int status = 0;
  Headers headers;
  std::string body;

  [[nodiscard]] bool is_success() const { return status / 100 == 2; }
};

/// The peer is gone, refuses, or does not speak the protocol.
class ConnectionLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One thread uses it, though any may call `cut`. The other calls throw ConnectionLost.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual HttpRequest receive() = 0;
  virtual void respond(const HttpResponse& response) = 0;
  /// Starts a response whose body follows in parts. An empty part ends it.
  virtual void respond_in_parts(const HttpResponse& head) = 0;
  virtual void send_part(std::string_view part) = 0;

  /// Gives the response without its body.
  virtual HttpResponse ask(const HttpRequest& request) = 0;
  /// What has arrived of that body, or nothing once it is over.
  virtual std::optional<std::string> next_part() = 0;

  /// Makes the current call, and every later one, fail.
  virtual void cut() = 0;
};

/// Listens on a free port.
class Listener {
 public:
  virtual ~Listener() = default;

  [[nodiscard]] virtual int port() const = 0;
  /// Null once another thread has called `close`.
  virtual std::unique_ptr<Connection> accept() = 0;
  virtual void close() = 0;
};

/// In PEM. The certificate is good for a server or a client on loopback, and the authority signed no other.
struct Credentials {
  std::string authority;
  std::string certificate;
  std::string key;
};

/// Shows one set of credentials, and trusts only their authority. It must outlive what it makes.
class Https {
 public:
  virtual ~Https() = default;

  virtual std::unique_ptr<Listener> listen() = 0;
  virtual std::unique_ptr<Connection> connect(int port) = 0;
};

extern "C" {
void trawl_make_credentials(Credentials& made);
void trawl_make_https(const Credentials& credentials, std::unique_ptr<Https>& made);
}

}  // namespace trawl::live
