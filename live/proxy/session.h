// What the proxy's threads and the thread that drives a run tell one another.
#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "live/objects/object.h"
#include "live/objects/place.h"
#include "live/plan/plan.h"
#include "live/plug_in/https.h"

namespace trawl::live {

/// One process of the controller, which the proxy knows by its token.
struct Copy {
  std::string token;
  /// From 0. A restarted copy has the number of the one that it replaces.
  std::size_t number = 0;
  /// It is as good as dead: nothing that it sends gets through.
  bool is_cut_off = false;
  /// Its requests for Leases are granted by the proxy, and go no further.
  bool always_leads = false;
  bool are_events_held = false;
  /// What its first list of each resource is answered from, if the client allows an old one.
  std::optional<std::int64_t> older_revision;
  bool got_older_list = false;
  bool has_spoken = false;
  /// The lists and watches that it has asked for, which show how far its start has come.
  std::set<std::string> sources;
};

struct Write {
  int step = 0;
  std::string verb;
  std::string resource;
  /// Its kind is empty if the server has not said.
  ObjectId object;
  std::string generated_from;
  /// Either may be null.
  Object before;
  Object after;
  /// Whether it changes anything, or would have.
  bool is_effective = false;
  /// Why the server refuses it.
  std::string error;
  std::optional<FaultKind> fault;
};

struct JournalEntry {
  std::string actor;
  /// For a write, what to say before it.
  std::string words;
  std::optional<Write> write;
  bool is_fault = false;
  Place place;
  /// How often in a row.
  int times = 1;
};

/// What is left to do about a fault that has fired.
struct Aftermath {
  FaultKind kind = FaultKind::Kill;
  Copy* copy = nullptr;
  Write write;
  /// For one that is to land late.
  HttpRequest request;
  /// For an older list.
  std::int64_t revision = 0;
  Clock::time_point since = Clock::now();
  /// The copy that was started for it.
  Copy* newcomer = nullptr;
  bool is_over = false;
};

/// Refusals of one write, with no success between them.
struct ErrorStreak {
  Write write;
  int count = 0;
  Clock::time_point first;
  Clock::time_point last;
  Duration gap{};
  /// A create of what exists, or a delete of what does not, which some controllers make in every pass.
  bool is_harmless = false;
};

/// All of it is guarded by `mutex`.
struct Session {
  std::mutex mutex;
  /// Signalled whenever something is released, cut off or ended.
  std::condition_variable has_changed;
  bool is_over = false;

  int step = 0;
  /// The store's revision just after the action of each step.
  std::map<int, std::int64_t> revisions;
  std::list<Copy> copies;
  std::vector<JournalEntry> journal;

  int in_flight = 0;
  /// Whether there was traffic since the driver last looked.
  bool has_stirred = false;
  /// Whether there was a fault, or a refusal that is not among the `habits`.
  bool has_trouble = false;
  /// How often each request was made since anything changed.
  std::map<std::string, int> repeats;
  /// Some request has come so often that the controller must be polling, and its reads mean nothing.
  bool is_polling = false;
  bool has_watched = false;
  std::map<std::string, ErrorStreak> errors;
  /// The keys of the harmless errors that are usual. Nothing means all.
  std::optional<std::set<std::string>> habits;

  std::size_t faults_fired = 0;
  std::list<Aftermath> aftermaths;
  /// From the first fault to the next try of the same write.
  std::optional<Duration> retry_delay;

  std::size_t next_cue = 0;
  /// The store's revision just before each cue so far.
  std::vector<std::int64_t> cue_revisions;
  /// The rest of the cues will not come.
  bool are_cues_dropped = false;
  std::set<std::pair<std::size_t, std::string>> withheld;

  /// Notes a request that changes nothing.
  void note_look(const std::string& request);
  void note_change();
  void record(JournalEntry entry);
};

/// "controller", "controller 2".
std::string actor_name(const Copy& copy);

}  // namespace trawl::live
