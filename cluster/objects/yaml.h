// YAML and JSON as trees, with aliases and merge keys resolved.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "support/source.h"

namespace trawl::cluster::yaml {

struct Value;

struct Entry {
  const Value* key = nullptr;
  const Value* value = nullptr;
};

struct Value {
  enum class Kind : std::uint8_t { Scalar, List, Map };
  Kind kind = Kind::Scalar;
  /// A scalar without quotes, which may therefore be a number, a boolean or null.
  bool is_plain = false;
  Span span;
  std::string text;
  /// A map's are sorted by their keys, which are distinct scalars. A list's have no keys.
  std::vector<Entry> entries;

  [[nodiscard]] bool is_null() const;
};

using TakeDocument = std::function<void(const Value& document)>;
/// `later` is the key that wins.
using TakeRepeat = std::function<void(const Value& earlier, const Value& later)>;

/// Calls `take` with each document, which lives only for that call. Throws InputError for bad syntax, an
/// unrendered template, or input past the limits; and for a repeated key, unless there is a `repeated` to
/// tell.
void read_documents(const Source& source, const TakeDocument& take, const TakeRepeat& repeated = {});

/// A copy that outlives its document, and keeps `source` alive. It lacks the fields whose keys are
/// `unwanted`.
std::shared_ptr<const Value> kept(const Value& value, SourcePtr source,
                                  const std::vector<std::string_view>& unwanted);

/// What to say about `{{ }}` in a manifest.
[[noreturn]] void reject_template(Span span);

}  // namespace trawl::cluster::yaml
