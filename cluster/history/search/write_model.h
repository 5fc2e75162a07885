// Writes the model of a script: the library's components, and a witness that drops every write which is not
// one of the events that can come next. It holds no user's name.
#pragma once

#include <string>

#include "cluster/history/script/script.h"

namespace trawl::cluster::history {

/// Its `reachable` property `explained` holds if a run shows all the events. Constants and faults turn on
/// stale caches and the departures.
std::string write_model(const Script& script);

/// Defines `fits`, the scheduler's filter.
std::string write_filter(const Script& script);

}  // namespace trawl::cluster::history
