// Decides what becomes of each write of the controller.
//
// Only a write that would change something counts, and that must be known before it is sent. So one that may
// be due for a fault is first tried as a dry run, whose answer also gives the name that a body in protobuf
// hides.
#pragma once

#include "live/control_plane/store.h"
#include "live/objects/names.h"
#include "live/objects/secrets.h"
#include "live/proxy/call.h"
#include "live/proxy/session.h"

namespace trawl::live {

class WriteGate {
 public:
  WriteGate(Session& session, Client& server, Store& store, Secrets& secrets, const Plan& plan,
            const StableNames& names)
      : session_(session), server_(server), store_(store), secrets_(secrets), plan_(plan), names_(names) {}

  /// Gives what the controller is to be told. Blocks while the write is held. Throws ConnectionLost if it
  /// must get no answer.
  HttpResponse pass(Copy& copy, const HttpRequest& request, const Call& call);
  /// Sends a write that was left on its way.
  void land(const Aftermath& late);

 private:
  using Lock = std::unique_lock<std::mutex>;

  Object look_up(const Call& call);
  Write describe_write(const Call& call, const Object& before, const Answer& answer);
  Write predict(const HttpRequest& request, const Call& call, const Object& before);
  [[nodiscard]] WriteAddress address_of(const Write& write) const;

  bool may_be_due(const Copy& copy, const Call& call);
  [[nodiscard]] bool fits(const Cue& cue, const Copy& copy, const Call& call) const;
  std::optional<FaultKind> await_cue(Copy& copy, const Call& call, const Write& write, Lock& turn);
  std::optional<FaultKind> take_fault(Copy& copy, const Write& write);
  /// Gives up `turn` meanwhile, and does not count as in flight.
  template <typename Condition>
  void park(Lock& lock, Lock& turn, const Copy& copy, const Condition& may_go_on);

  HttpResponse forward(Copy& copy, const HttpRequest& request, const Call& call, const Object& before,
                       std::optional<FaultKind> fault);
  void note_outcome(const Copy& copy, const Call& call, const Write& write, const Answer& answer);
  void count(const Write& write);

  Session& session_;
  Client& server_;
  Store& store_;
  Secrets& secrets_;
  const Plan& plan_;
  const StableNames& names_;
  /// Writes that may be due go one at a time, so that they can be counted.
  std::mutex turn_;

  // Guarded by the session's mutex.
  std::map<WriteAddress, int> counts_;
  std::optional<std::pair<WriteAddress, Clock::time_point>> awaited_retry_;
  /// The real names of the model's objects.
  std::map<std::pair<std::string, std::string>, std::string> cast_;
};

/// The addresses of a run's writes that changed something or would have, in order.
std::vector<WriteAddress> addresses_in(const std::vector<JournalEntry>& journal, const StableNames& names);

}  // namespace trawl::live
