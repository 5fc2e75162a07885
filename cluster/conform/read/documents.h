// The documents of a recording: YAML, or JSON objects one after another, of which the last may be cut short.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/objects/field.h"

namespace trawl::cluster::conform {

/// Calls `take` with each whole document. Returns the place of a last one that was cut short. Throws
/// InputError.
std::optional<Place> read_recording(const std::string& path,
                                    const std::function<void(const yaml::Value&)>& take);

/// The value of a key, or null. `map` may be anything, or null.
const yaml::Value* member(const yaml::Value* map, std::string_view key);

/// Microseconds since 1970, or nothing for an absent field. Throws InputError unless it is in RFC 3339.
std::optional<std::int64_t> read_time(const YamlField& field);

}  // namespace trawl::cluster::conform
