// Every object of the cluster, straight from etcd.
//
// The API server is told to store JSON. So one watch gives every change to every kind, in their true order,
// and one transaction puts everything back, whatever finalizers and webhooks would say.
#pragma once

#include <condition_variable>
#include <map>
#include <thread>

#include "live/control_plane/client.h"

namespace trawl::live {

struct StoreChange {
  std::string key;
  /// Null once it is gone.
  Object object;
};

class Store {
 public:
  /// Throws ConnectionLost, as the other calls do, unless etcd is ready.
  Store(Https& https, int port);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  /// Waits until every write so far is known here, and gives the last one's revision.
  std::int64_t catch_up();
  /// In order, since the last call or the last `restore`.
  std::vector<StoreChange> take_changes();
  /// By their keys.
  [[nodiscard]] std::map<std::string, Object> objects();

  /// Takes the present for what `restore` goes back to.
  void remember();
  /// Gives false if there was nothing to put back.
  bool restore();
  /// As if they had run out. Leases of the API server and of the test's setup stay.
  void remove_leases();

 private:
  void follow();
  void record(const Json& event);
  void commit(const Json& operations);

  Client etcd_;
  std::unique_ptr<Connection> watch_;
  std::mutex mutex_;
  std::condition_variable has_advanced_;
  std::map<std::string, Object> objects_;
  std::map<std::string, Object> remembered_;
  std::vector<StoreChange> changes_;
  std::int64_t revision_ = 1;
  bool is_lost_ = false;
  std::thread follower_;
};

/// Whether runs are compared by it. Events, Leases and the API server's own records are not.
bool is_judged(const Json& object);

}  // namespace trawl::live
