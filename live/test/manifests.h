// The objects that a test names. These functions throw InputError.
#pragma once

#include "cluster/objects/field.h"
#include "live/test/test.h"

namespace trawl::live {

inline constexpr std::string_view crd_kind = "CustomResourceDefinition";

/// Checks that it has what a step of this kind needs.
Manifest read_manifest(const cluster::YamlField& object, TestStep::Kind use);
/// An `apiVersion`, a `kind`, and perhaps a `name`, a `namespace` and `labels`, as a part of an object.
Manifest read_reference(const cluster::YamlField& reference);

/// Those of a file, or of the files below a folder, which are added to the test's. Kustomize's own files are
/// passed over.
std::vector<Manifest> read_manifests(const std::string& path, TestStep::Kind use, Test& test);
/// The same for each path that the field names, which must have one at least. With `kinds`, only those whose
/// kinds end so.
std::vector<Manifest> read_manifests_in(const cluster::YamlField& paths, TestStep::Kind use, Test& test,
                                        std::string_view kinds = "");

/// A list of arguments, or a line for the shell. It runs in the folder of the field's file.
ShellCommand read_command(const cluster::YamlField& field);
Duration read_duration(const cluster::YamlField& field);

}  // namespace trawl::live
