// Where two versions of an object differ once the API server has filled in its defaults.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster/objects/field.h"

namespace trawl::cluster::apply {

struct Difference {
  /// One of them may be absent.
  YamlField before;
  YamlField after;
  /// From the object to the field, as in a FieldEdit.
  std::vector<std::string> keys;
};

/// Those at or below `path`, which has dots between its keys. If `old` is a dump of a live object, it may
/// have fields that no manifest set, and an apply leaves those alone.
std::vector<Difference> differences_at(std::string_view path, const Document& old, const Document& fresh);

}  // namespace trawl::cluster::apply
