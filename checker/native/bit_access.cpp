// Memory is only ever touched in whole, aligned words, so that LLVM can keep a small state in registers and
// the processor can forward each store to the next load.
#include "checker/native/bit_access.h"

#include <algorithm>
#include <string>

#include "model/base/bits.h"

namespace trawl::checker {
namespace {

using model::word_bits;

/// Wider ranges are left to the loops of model/base/bits.h.
constexpr std::size_t widest_inline = 4 * word_bits;

/// Where a field lies. If it is within one word, `last` is that word again, or empty if that is certain.
struct FieldWords {
  Value first;
  Value last;
  Value shift;
};

std::int64_t mask_of(std::size_t width) {
  return static_cast<std::int64_t>(model::low_mask(width));
}

Value offset_of(Assembly& out, const BitPlace& place) {
  return place.index.empty() ? std::to_string(place.base)
                             : out.value("add i64 {}, {}", place.index, place.base);
}

FieldWords locate(Assembly& out, const BitPlace& place, std::size_t width) {
  const std::size_t first = place.base / word_bits;
  const std::size_t last = (place.base + place.reach + width - 1) / word_bits;
  if (place.index.empty() || first == last) {
    return {out.word_at(place.words, std::to_string(first)),
            first == last ? "" : out.word_at(place.words, std::to_string(last)),
            offset_of(out, {place.words, place.base % word_bits, place.index})};
  }
  const Value offset = offset_of(out, place);
  FieldWords location{out.word_at(place.words, out.value("lshr i64 {}, 6", offset)), "",
                      out.value("and i64 {}, 63", offset)};
  if (width > 1) {
    const Value last_bit = out.value("add i64 {}, {}", offset, width - 1);
    location.last = out.word_at(place.words, out.value("lshr i64 {}, 6", last_bit));
  }
  return location;
}

Value load_word(Assembly& out, const Value& address) {
  return out.value("load i64, i64* {}, align 8", address);
}

void merge(Assembly& out, const Value& address, const Value& mask, const Value& bits) {
  const Value others = out.value("xor i64 {}, -1", mask);
  const Value kept = out.value("and i64 {}, {}", load_word(out, address), others);
  out.line("store i64 {}, i64* {}, align 8", out.value("or i64 {}, {}", kept, bits), address);
}

/// Shifts by 64 less `shift`, which may be 0. LLVM's funnel shifts would do, but its quick code generator
/// falls back on the slow one for each.
Value shift_by_rest(Assembly& out, std::string_view direction, const Value& bits, const Value& shift) {
  const Value once = out.value("{} i64 {}, 1", direction, bits);
  return out.value("{} i64 {}, {}", direction, once, out.value("xor i64 {}, 63", shift));
}

BitPlace further(BitPlace place, std::size_t bits) {
  place.base += bits;
  return place;
}

/// The words and the offset, as two arguments of a call.
std::string as_arguments(Assembly& out, const BitPlace& place) {
  return fmt::format("i64* {}, i64 {}", place.words, offset_of(out, place));
}

std::uint64_t are_same(const model::Word* left, std::size_t left_offset, const model::Word* right,
                       std::size_t right_offset, std::size_t width) {
  return model::same_bits(left, left_offset, right, right_offset, width) ? 1 : 0;
}

}  // namespace

Value emit_load(Assembly& out, const BitPlace& place, std::size_t width) {
  const FieldWords location = locate(out, place, width);
  Value shifted = out.value("lshr i64 {}, {}", load_word(out, location.first), location.shift);
  if (!location.last.empty()) {
    const Value high = shift_by_rest(out, "shl", load_word(out, location.last), location.shift);
    shifted = out.value("or i64 {}, {}", shifted, high);
  }
  return out.value("and i64 {}, {}", shifted, mask_of(width));
}

void emit_store(Assembly& out, const BitPlace& place, std::size_t width, const Value& value) {
  const FieldWords location = locate(out, place, width);
  const Value mask = std::to_string(mask_of(width));
  const Value low_mask = out.value("shl i64 {}, {}", mask, location.shift);
  merge(out, location.first, low_mask, out.value("shl i64 {}, {}", value, location.shift));
  if (!location.last.empty()) {
    const Value high_mask = shift_by_rest(out, "lshr", mask, location.shift);
    merge(out, location.last, high_mask, shift_by_rest(out, "lshr", value, location.shift));
  }
}

void emit_copy(Assembly& out, const BitPlace& to, const BitPlace& from, std::size_t width) {
  if (width > widest_inline) {
    out.line("call void {}({}, {}, i64 {})",
             Assembly::callee(&model::copy_bits, "void (i64*, i64, i64*, i64, i64)"), as_arguments(out, to),
             as_arguments(out, from), width);
    return;
  }
  for (std::size_t done = 0; done < width; done += word_bits) {
    const std::size_t part = std::min(word_bits, width - done);
    emit_store(out, further(to, done), part, emit_load(out, further(from, done), part));
  }
}

void emit_clear(Assembly& out, const BitPlace& place, std::size_t width) {
  if (width > widest_inline) {
    out.line("call void {}({}, i64 {})", Assembly::callee(&model::clear_bits, "void (i64*, i64, i64)"),
             as_arguments(out, place), width);
    return;
  }
  for (std::size_t done = 0; done < width; done += word_bits) {
    emit_store(out, further(place, done), std::min(word_bits, width - done), "0");
  }
}

Value emit_same(Assembly& out, const BitPlace& left, const BitPlace& right, std::size_t width) {
  if (width > widest_inline) {
    return out.value("call i64 {}({}, {}, i64 {})",
                     Assembly::callee(&are_same, "i64 (i64*, i64, i64*, i64, i64)"), as_arguments(out, left),
                     as_arguments(out, right), width);
  }
  Value difference = "0";
  for (std::size_t done = 0; done < width; done += word_bits) {
    const std::size_t part = std::min(word_bits, width - done);
    const Value left_part = emit_load(out, further(left, done), part);
    const Value right_part = emit_load(out, further(right, done), part);
    difference = out.value("or i64 {}, {}", difference, out.value("xor i64 {}, {}", left_part, right_part));
  }
  return out.value("zext i1 {} to i64", out.value("icmp eq i64 {}, 0", difference));
}

Value emit_count_ones(Assembly& out, const BitPlace& place, std::size_t width) {
  if (width > widest_inline) {
    return out.value("call i64 {}({}, i64 {})", Assembly::callee(&model::count_ones, "i64 (i64*, i64, i64)"),
                     as_arguments(out, place), width);
  }
  Value count = "0";
  for (std::size_t done = 0; done < width; done += word_bits) {
    const Value part = emit_load(out, further(place, done), std::min(word_bits, width - done));
    count = out.value("add i64 {}, {}", count, out.value("call i64 @llvm.ctpop.i64(i64 {})", part));
  }
  return count;
}

}  // namespace trawl::checker
