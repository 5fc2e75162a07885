// Calls the pure functions of a model from C++, so that what is written in Trawl need not be written again.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>

#include "model/ir/program.h"

namespace trawl::model {

class Interpreter;

/// The top-level functions of a text that take and give only numbers, bools and plain enums, and that neither
/// read nor change the state. A bool is 0 or 1, and an enum's member is its position. Threads may share one.
class PureFunctions {
 public:
  /// Throws InputError.
  explicit PureFunctions(const SourcePtr& source);

  /// For an Interpreter, of which each thread needs its own.
  [[nodiscard]] const ir::Program& program() const { return program_; }

  /// Throws std::logic_error if there is no such function, or it fails on these arguments.
  std::int64_t call(Interpreter& interpreter, std::string_view name,
                    std::initializer_list<std::int64_t> arguments) const;

 private:
  ir::Program program_;
  std::map<std::string, ir::FunctionId, std::less<>> by_name_;
};

}  // namespace trawl::model
