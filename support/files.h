// Output files, written whole or not at all. Each function throws InputError when the system refuses.
#pragma once

#include <string>
#include <string_view>

namespace trawl::counterexamples {

/// Finds out early that `write_whole` would fail. Changes nothing.
void check_writable(const std::string& path);

/// A reader sees the old file or the new one, never a part. A symbolic link is followed, and a file that
/// is replaced keeps its mode.
void write_whole(const std::string& path, std::string_view text);

/// Makes a file, and refuses if anything is at `path` already.
void write_new(const std::string& path, std::string_view text);

}  // namespace trawl::counterexamples
