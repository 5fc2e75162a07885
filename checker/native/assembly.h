// Writes LLVM's assembly language, and states the conventions that all our generated functions follow.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace trawl::checker {

/// An operand as LLVM spells it: a name or a number.
using Value = std::string;

/// IR function `n` becomes `@fn`, which takes these and then its arguments. It returns its value and its
/// ending.
inline constexpr std::string_view context_parameters =
    "i64* %workspace, i64* %state, i64* %old, i64* %scratch";

/// How a call ended. A cut or a failure returns the low half of its Step's label instead, which never equals
/// one of these.
namespace ending {
inline constexpr int returned = 0;
inline constexpr int interrupted = 1;
inline constexpr int dropped = 5;
}  // namespace ending

class Assembly {
 public:
  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    write(format, fmt::make_format_args(arguments...));
  }

  /// Writes an instruction and names its result.
  template <typename... Arguments>
  Value value(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    Value name = new_name();
    text_ += name;
    text_ += " = ";
    write(format, fmt::make_format_args(arguments...));
    return name;
  }

  /// For a value or a label.
  Value new_name();
  void start_block(std::string_view label);
  /// Goes to `label` if `condition`, an i1, holds, and otherwise on in a new block.
  void leave_if(const Value& condition, std::string_view label);

  /// The address of word `index` of `words`.
  Value word_at(std::string_view words, const Value& index);
  /// The address of the field at `offset` of the Workspace, which has the LLVM type `type`.
  Value field(std::size_t offset, std::string_view type);
  Value load_field(std::size_t offset, std::string_view type);
  /// Sets byte `index` of the array that the Workspace's field at `offset` points to.
  void set_flag(std::size_t offset, std::size_t index);
  /// Whether the search must end, as an i1.
  Value must_stop();

  /// A function of this process, as the operand of a call. `type` is its LLVM type.
  template <typename Function>
  static Value callee(Function* function, std::string_view type) {
    return fmt::format("inttoptr (i64 {} to {}*)", reinterpret_cast<std::uintptr_t>(function), type);
  }

  std::string take_text() { return std::move(text_); }

 private:
  void write(fmt::string_view format, fmt::format_args arguments);

  std::string text_;
  std::size_t name_count_ = 0;
};

}  // namespace trawl::checker
