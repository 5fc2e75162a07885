// Filters in the language of jq. The plug-in implements them.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace trawl::live {

class JqError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// For one thread at a time.
class JqFilter {
 public:
  virtual ~JqFilter() = default;

  /// The input and each output are JSON. Throws JqError if the filter fails or does not end.
  virtual std::vector<std::string> run(const std::string& input) = 0;
};

/// Throws JqError.
extern "C" void trawl_compile_jq(const std::string& program, std::unique_ptr<JqFilter>& made);

}  // namespace trawl::live
