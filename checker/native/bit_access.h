// Generated code for the operations of model/base/bits.h.
#pragma once

#include <cstddef>

#include "checker/native/assembly.h"

namespace trawl::checker {

/// The bit at `base + index` of `words`. `index` lies in 0..reach, and is empty for none.
struct BitPlace {
  Value words;
  std::size_t base = 0;
  Value index;
  std::size_t reach = 0;
};

/// These two take at most 64 bits.
Value emit_load(Assembly& out, const BitPlace& place, std::size_t width);
void emit_store(Assembly& out, const BitPlace& place, std::size_t width, const Value& value);

void emit_copy(Assembly& out, const BitPlace& to, const BitPlace& from, std::size_t width);
void emit_clear(Assembly& out, const BitPlace& place, std::size_t width);
/// 0 or 1.
Value emit_same(Assembly& out, const BitPlace& left, const BitPlace& right, std::size_t width);
Value emit_count_ones(Assembly& out, const BitPlace& place, std::size_t width);

}  // namespace trawl::checker
