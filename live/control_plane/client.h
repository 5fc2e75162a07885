// Requests to a server on loopback.
#pragma once

#include <mutex>
#include <vector>

#include "live/objects/object.h"
#include "live/plug_in/https.h"

namespace trawl::live {

struct Answer {
  int status = 0;
  Json body;

  [[nodiscard]] bool is_success() const { return status / 100 == 2; }
  /// What the server says is wrong.
  [[nodiscard]] std::string message() const;
};

inline constexpr int http_not_found = 404;
inline constexpr int http_conflict = 409;
inline constexpr int http_server_error = 500;

/// Keeps its connections for the next request. Any thread may use it. Its calls throw ConnectionLost.
class Client {
 public:
  /// `token` may be empty.
  Client(Https& https, int port, std::string token);

  HttpResponse exchange(HttpRequest request);
  /// The body of a PATCH is a merge patch.
  Answer call(const std::string& method, const std::string& target, const Json& body = {});

  /// For a response that goes on and on, and so needs a connection of its own.
  [[nodiscard]] std::unique_ptr<Connection> connect() const { return https_.connect(port_); }
  [[nodiscard]] HttpRequest authorised(HttpRequest request) const;

 private:
  struct IdleConnection {
    std::unique_ptr<Connection> connection;
    Clock::time_point since;
  };

  std::unique_ptr<Connection> take_connection();

  Https& https_;
  int port_;
  std::string token_;
  std::mutex mutex_;
  std::vector<IdleConnection> idle_;
};

Answer answer_of(const HttpResponse& response);

}  // namespace trawl::live
