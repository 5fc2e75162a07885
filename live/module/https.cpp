// The only file that sees Boost.Beast, which is slow to compile.
#include "live/plug_in/https.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <limits>
#include <sstream>
#include <thread>
#include <utility>

namespace trawl::live {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;

/// The API server takes 3 MiB.
constexpr std::uint64_t most_request_bytes = std::uint64_t{8} << 20;
constexpr std::uint32_t most_header_bytes = std::uint32_t{64} << 10;

Headers headers_of(const http::fields& fields) {
  constexpr std::array hop_by_hop = {
      http::field::connection, http::field::content_length,    http::field::expect, http::field::host,
      http::field::keep_alive, http::field::transfer_encoding, http::field::upgrade};
  Headers headers;
  for (const auto& field : fields) {
    if (std::ranges::count(hop_by_hop, field.name()) == 0) {
      std::string name(field.name_string());
      std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
      std::string& value = headers[name];
      value += (value.empty() ? "" : ", ") + std::string(field.value());
    }
  }
  return headers;
}

std::string lines_of(const Headers& headers) {
  std::string lines;
  for (const auto& [name, value] : headers) {
    lines += name + ": " + value + "\r\n";
  }
  return lines;
}

std::string head_of(const HttpResponse& response) {
  const std::string reason(http::obsolete_reason(http::int_to_status(response.status)));
  return "HTTP/1.1 " + std::to_string(response.status) + " " + reason + "\r\n" + lines_of(response.headers);
}

std::string sized(const std::string& body) {
  return "content-length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

class TlsConnection final : public Connection {
 public:
  TlsConnection(Tcp::socket socket, asio::ssl::context& context) : stream_(std::move(socket), context) {
    stream_.next_layer().set_option(Tcp::no_delay(true), error_);
  }

  HttpRequest receive() override {
    if (is_last_) {
      throw ConnectionLost("the client asked for one response only");
    }
    greet(asio::ssl::stream_base::server);
    http::request_parser<http::string_body> parser;
    parser.header_limit(most_header_bytes);
    parser.body_limit(most_request_bytes);
    http::read_header(stream_, buffer_, parser, error_);
    check();
    if (parser.get().count(http::field::expect) != 0) {
      write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    while (!parser.is_done()) {
      http::read_some(stream_, buffer_, parser, error_);
      check();
    }
    auto& request = parser.get();
    is_last_ = !request.keep_alive();
    return {std::string(request.method_string()), std::string(request.target()), headers_of(request),
            std::move(request.body())};
  }

  void respond(const HttpResponse& response) override { write(head_of(response) + sized(response.body)); }

  void respond_in_parts(const HttpResponse& head) override {
    write(head_of(head) + "transfer-encoding: chunked\r\n\r\n");
  }

  void send_part(std::string_view part) override {
    std::ostringstream chunk;
    chunk << std::hex << part.size() << "\r\n" << part << "\r\n";
    write(chunk.str());
  }

  HttpResponse ask(const HttpRequest& request) override {
    greet(asio::ssl::stream_base::client);
    write(request.method + " " + request.target + " HTTP/1.1\r\nhost: 127.0.0.1\r\n" +
          lines_of(request.headers) + sized(request.body));
    answer_.emplace();
    answer_->header_limit(most_header_bytes);
    answer_->body_limit(std::numeric_limits<std::uint64_t>::max());
    answer_->skip(request.method == "HEAD");
    http::read_header(stream_, buffer_, *answer_, error_);
    check();
    return {static_cast<int>(answer_->get().result_int()), headers_of(answer_->get()), ""};
  }

  std::optional<std::string> next_part() override {
    std::string& body = answer_->get().body();
    while (body.empty() && !answer_->is_done()) {
      http::read_some(stream_, buffer_, *answer_, error_);
      check();
    }
    return body.empty() ? std::nullopt : std::optional(std::exchange(body, {}));
  }

  void cut() override { ::shutdown(stream_.next_layer().native_handle(), SHUT_RDWR); }

 private:
  void check() const {
    if (error_) {
      throw ConnectionLost(error_.message());
    }
  }

  /// Not in the constructor, where a silent client would keep the listener from the others.
  void greet(asio::ssl::stream_base::handshake_type role) {
    if (!std::exchange(has_greeted_, true)) {
      const bool is_client = role == asio::ssl::stream_base::client;
      stream_.set_verify_mode(is_client ? asio::ssl::verify_peer : asio::ssl::verify_none);
      stream_.handshake(role, error_);
      check();
    }
  }

  void write(const std::string& bytes) {
    asio::write(stream_, asio::buffer(bytes), error_);
    check();
  }

  asio::ssl::stream<Tcp::socket> stream_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::response_parser<http::string_body>> answer_;
  boost::system::error_code error_;
  bool has_greeted_ = false;
  bool is_last_ = false;
};

class TlsListener final : public Listener {
 public:
  TlsListener(asio::io_context& io, asio::ssl::context& context)
      : acceptor_(io, {asio::ip::address_v4::loopback(), 0}), context_(context) {}

  [[nodiscard]] int port() const override { return acceptor_.local_endpoint().port(); }

  std::unique_ptr<Connection> accept() override {
    while (!is_closed_) {
      boost::system::error_code error;
      Tcp::socket socket = acceptor_.accept(error);
      if (!error) {
        return std::make_unique<TlsConnection>(std::move(socket), context_);
      }
      // Descriptors may have run out for the moment.
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return nullptr;
  }

  void close() override {
    is_closed_ = true;
    ::shutdown(acceptor_.native_handle(), SHUT_RDWR);
  }

 private:
  Tcp::acceptor acceptor_;
  asio::ssl::context& context_;
  std::atomic<bool> is_closed_ = false;
};

class BeastHttps final : public Https {
 public:
  explicit BeastHttps(const Credentials& credentials) {
    context_.use_certificate(asio::buffer(credentials.certificate), asio::ssl::context::pem);
    context_.use_private_key(asio::buffer(credentials.key), asio::ssl::context::pem);
    context_.add_certificate_authority(asio::buffer(credentials.authority));
    SSL_CTX_set_num_tickets(context_.native_handle(), 0);
  }

  std::unique_ptr<Listener> listen() override { return std::make_unique<TlsListener>(io_, context_); }

  std::unique_ptr<Connection> connect(int port) override {
    Tcp::socket socket(io_);
    boost::system::error_code error;
    socket.connect({asio::ip::address_v4::loopback(), static_cast<unsigned short>(port)}, error);
    if (error) {
      throw ConnectionLost(error.message());
    }
    return std::make_unique<TlsConnection>(std::move(socket), context_);
  }

 private:
  asio::io_context io_;
  asio::ssl::context context_{asio::ssl::context::tls};
};

}  // namespace

void trawl_make_https(const Credentials& credentials, std::unique_ptr<Https>& made) {
  made = std::make_unique<BeastHttps>(credentials);
}

}  // namespace trawl::live
