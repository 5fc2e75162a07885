// An object as a list of fields, without what differs from run to run in any cluster.
#pragma once

#include <map>
#include <string>

#include "live/objects/object.h"

namespace trawl::live {

/// Values in JSON, by paths such as `.status.conditions[type=Ready].status`.
using Fields = std::map<std::string, std::string>;

/// What to write for the UIDs and the generated names of one run.
struct Aliases {
  /// Of the objects that exist, so that a reference to one that is gone stands out.
  std::map<std::string, std::string> uids;
  std::map<std::string, std::string> names;
};

Fields fields_of(const Json& object, const Aliases& aliases = {});

/// The paths whose values differ, or that only one has.
std::vector<std::string> differing_paths(const Fields& one, const Fields& other);
/// "absent" if there is none.
std::string value_at(const Fields& fields, const std::string& path);

}  // namespace trawl::live
