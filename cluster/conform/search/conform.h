// Whether the library can produce a history, and if it cannot, what would have had to go wrong.
#pragma once

#include <atomic>
#include <chrono>

#include "cluster/conform/history/history.h"
#include "counterexamples/narrate/trace.h"
#include "verify/verdict.h"

namespace trawl::cluster::conform {

struct ConformOptions {
  /// The budget of each workload's search for a healthy run. Each departure gets a twentieth of it.
  std::uint64_t max_states = 200'000;
  std::optional<std::chrono::steady_clock::time_point> deadline;
  const std::atomic<bool>* interrupt = nullptr;
};

/// A way in which a cluster can be unhealthy, and how often it was.
struct Departure {
  std::string name;
  int count = 1;
  /// "two controller managers are active at once".
  std::string text;
};

/// Departures that together explain a workload's history.
struct CandidateCause {
  std::vector<Departure> departures;
  counterexamples::Trace run;
};

/// An event, or an act of a user.
struct Mention {
  Place place;
  std::string text;
};

struct WorkloadReport {
  ObjectName name;
  /// That a healthy cluster can produce its history.
  verify::Verdict verdict = verify::Verdict::Unknown;
  std::size_t events = 0;
  std::uint64_t states = 0;
  /// The healthy run that shows the most events, and how many those are.
  counterexamples::Trace run;
  std::size_t shown = 0;
  /// The event that it does not get past.
  std::optional<Mention> obstacle;
  /// The acts of users in the run that the history does not show.
  std::vector<Mention> assumptions;
  /// Why the verdict is unknown.
  std::string reason;
  /// The smallest first.
  std::vector<CandidateCause> causes;
  /// The names of the departures that were neither ruled out nor found to explain it.
  std::vector<std::string> undecided;
  /// It imports `model_files`.
  std::string model;
};

struct ConformReport {
  Form form = Form::Watch;
  std::size_t records = 0;
  std::vector<WorkloadReport> workloads;
  std::map<std::string, std::size_t> ignored;
  std::vector<InputNotice> notices;

  /// Unknown if there is no workload.
  [[nodiscard]] verify::Verdict verdict() const;
};

ConformReport check_history(const History& history, const Objects& manifests, const ConformOptions& options);

}  // namespace trawl::cluster::conform
