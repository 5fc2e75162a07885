// The values of Secrets, kept only to take them out of whatever is reported.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "live/objects/object.h"

namespace trawl::live {

inline constexpr const char* hidden_value = "(secret)";

/// Any thread may use it.
class Secrets {
 public:
  void add(const std::string& value);
  /// Does nothing for an object that is no Secret.
  void add_values_of(const Json& object);

  /// `text` without the values, in any of the spellings that programs print them in. A short value is taken
  /// out only where it stands as a word.
  [[nodiscard]] std::string hide(const std::string& text) const;
  /// The last lines of a log, each made safe and then shortened.
  [[nodiscard]] std::vector<std::string> last_lines(const std::string& log, std::size_t count) const;

 private:
  mutable std::mutex mutex_;
  std::set<std::string> spellings_;
};

/// `text`, cut to about `most` bytes.
std::string shortened(std::string text, std::size_t most);

}  // namespace trawl::live
