// Which file and line a field of a built object was written on, for input that does not say.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/objects/objects.h"

namespace trawl::cluster {

/// The files that a kustomization builds on, with an overlay's patches before its bases.
std::vector<std::string> files_of_kustomization(const std::string& folder);

/// The objects of those files that can be read.
std::vector<Document> skim_documents(const std::vector<std::string>& files);

/// Where `written` has the field that is on that line of `built`, with the same value; in their order. An
/// object is taken for the same if it has the kind, and the name but for a prefix and a suffix.
std::vector<Place> places_of_field(const Document& built, int line, const std::vector<Document>& written);

}  // namespace trawl::cluster
