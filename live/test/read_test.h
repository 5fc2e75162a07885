#pragma once

#include "live/test/test.h"

namespace trawl::live {

/// `path` is a test file, a folder of kuttl's numbered files, or a file or folder that has only CRDs and
/// sample objects. `crd_paths` have more CRDs. Throws InputError, having started nothing.
Test read_test(const std::string& path, const std::vector<std::string>& crd_paths);

/// The faults that a word stands for: one by its name, "default" or "all". None for any other word.
std::set<FaultKind> faults_meant_by(const std::string& word);
/// Lists those words.
std::string fault_words_hint();

}  // namespace trawl::live
