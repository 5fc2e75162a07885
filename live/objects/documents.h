// From YAML files to objects.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cluster/objects/field.h"
#include "live/objects/object.h"
#include "live/objects/place.h"

namespace trawl::live {

// These throw InputError.

using TakeField = std::function<void(const cluster::YamlField& document)>;

/// The documents of a file that are not empty, with the items of a List in its place.
void read_each_document(const std::string& path, const TakeField& take);
/// `what` the file should hold: "a plan".
void read_one_document(const std::string& path, const std::string& what, const TakeField& take);

/// With its scalars read as kubectl reads them.
Json json_of(const cluster::YamlField& field);
Place place_of(const cluster::YamlField& field);

void expect_only(const cluster::YamlField& map, const std::vector<std::string>& keys);
void check_version(const cluster::YamlField& version, int latest);
/// A lone value counts as a list of one.
std::vector<cluster::YamlField> one_or_more(const cluster::YamlField& field);
/// The file or folder that a field names, starting from the field's own file. It must exist.
std::string path_in(const cluster::YamlField& field);

}  // namespace trawl::live
