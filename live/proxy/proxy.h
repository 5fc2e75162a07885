// The API server as the controller sees it, for one run. Each connection has a thread.
#pragma once

#include <thread>

#include "live/proxy/writes.h"

namespace trawl::live {

class Proxy {
 public:
  Proxy(Https& https, Session& session, Client& server, WriteGate& gate);
  Proxy(const Proxy&) = delete;
  Proxy& operator=(const Proxy&) = delete;
  /// Ends the session, and waits for the writes that are on their way.
  ~Proxy();

  [[nodiscard]] int port() const { return listener_->port(); }

 private:
  /// Guarded by the session's mutex, but for what its own thread does with the connections.
  struct Visit {
    std::unique_ptr<Connection> client;
    /// To the server, for a watch.
    std::unique_ptr<Connection> stream;
    bool is_over = false;
    std::thread thread;
  };

  void accept_all();
  void serve(Visit& visit);
  Copy* sender_of(const HttpRequest& request);
  void handle(Visit& visit, Copy& copy, HttpRequest request);
  HttpResponse read(Copy& copy, HttpRequest request, const Call& call);
  void relay_watch(Visit& visit, Copy& copy, HttpRequest request, const Call& call);
  /// Waits while events are held. Throws ConnectionLost if the copy is cut off.
  void await_release(const Copy& copy, const Call& call);

  Session& session_;
  Client& server_;
  WriteGate& gate_;
  std::unique_ptr<Listener> listener_;
  std::list<Visit> visits_;
  std::thread acceptor_;
};

}  // namespace trawl::live
