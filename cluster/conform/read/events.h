// Events, as `kubectl get events` lists them. They are coarse: times are in seconds, repeats are counted
// rather than listed, similar ones are merged, and none tells of readiness or of a template.
#pragma once

#include "cluster/conform/history/history.h"
#include "cluster/objects/field.h"

namespace trawl::cluster::conform {

struct RecordedEvent {
  Place place;
  /// The Event's own name, whose ending tells when it was first made.
  std::string name;
  ObjectName subject;
  std::string subject_uid;
  std::string reason;
  std::string message;
  std::optional<std::int64_t> first_time;
  std::optional<std::int64_t> last_time;
  int count = 1;
};

/// Of either API group. Throws InputError.
RecordedEvent read_report(const YamlField& event);

/// Of several versions of one Event, the last counts.
void add_reports(std::vector<RecordedEvent> reports, History& history);

}  // namespace trawl::cluster::conform
