#include "live/control_plane/client.h"

#include <fmt/format.h>

namespace trawl::live {

std::string Answer::message() const {
  const std::string words = text_at(body, "message");
  return words.empty() ? fmt::format("status {}", status) : words;
}

Client::Client(Https& https, int port, std::string token)
    : https_(https), port_(port), token_(std::move(token)) {}

HttpRequest Client::authorised(HttpRequest request) const {
  if (!token_.empty()) {
    request.headers["authorization"] = "Bearer " + token_;
  }
  return request;
}

std::unique_ptr<Connection> Client::take_connection() {
  // The API server closes a connection after 90 s without a request.
  constexpr std::chrono::seconds longest_rest(30);
  const std::scoped_lock lock(mutex_);
  std::erase_if(idle_, [&](const IdleConnection& idle) { return Clock::now() - idle.since > longest_rest; });
  if (idle_.empty()) {
    return connect();
  }
  std::unique_ptr<Connection> connection = std::move(idle_.back().connection);
  idle_.pop_back();
  return connection;
}

HttpResponse Client::exchange(HttpRequest request) {
  std::unique_ptr<Connection> connection = take_connection();
  HttpResponse response = connection->ask(authorised(std::move(request)));
  while (const std::optional<std::string> part = connection->next_part()) {
    response.body += *part;
  }
  // After an error the server may have left a body unread, and then closes the connection.
  if (response.is_success() || response.status == http_not_found || response.status == http_conflict) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back({std::move(connection), Clock::now()});
  }
  return response;
}

Answer Client::call(const std::string& method, const std::string& target, const Json& body) {
  const Headers headers = {
      {"accept", "application/json"},
      {"content-type", method == "PATCH" ? "application/merge-patch+json" : "application/json"},
      {"user-agent", "trawl"}};
  return answer_of(exchange({method, target, headers, body.is_null() ? "" : json_text(body)}));
}

Answer answer_of(const HttpResponse& response) {
  return {response.status, parse_or_null(response.body)};
}

}  // namespace trawl::live
