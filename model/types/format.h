// From packed values to text.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "model/base/bits.h"
#include "model/types/type.h"

namespace trawl::model {

/// Writes values as a model would.
class ValueFormatter {
 public:
  using IdentityNamer = std::function<std::string(const Type& type, std::int64_t identity)>;

  /// By default identities are Pod1, Pod2 and so on.
  explicit ValueFormatter(IdentityNamer namer = {}) : namer_(std::move(namer)) {}

  [[nodiscard]] std::string scalar(const Type& type, std::int64_t value) const;
  /// The value of any type that lies at `offset`. Fields at their defaults are left out.
  [[nodiscard]] std::string value(const Type& type, const Word* words, std::size_t offset) const;

 private:
  [[nodiscard]] std::string record(const Type& type, const Word* words, std::size_t offset) const;
  [[nodiscard]] std::string collection(const Type& type, const Word* words, std::size_t offset) const;

  IdentityNamer namer_;
};

/// What goes before an identity's number: "Pod" for the type Pod, and for a module's Pods.Name or Pods.Id.
std::string identity_stem(const Type& type);
std::int64_t read_scalar(const Type& type, const Word* words, std::size_t offset);

}  // namespace trawl::model
