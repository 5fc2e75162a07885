#include "model/interpreter/choices.h"

namespace trawl::model {

Choices::Choices(std::span<const std::int64_t> script) : scripted_(true) {
  for (const std::int64_t value : script) {
    made_.push_back({value, value});
  }
}

std::vector<std::int64_t> Choices::values() const {
  std::vector<std::int64_t> values;
  values.reserve(position_);
  for (std::size_t position = 0; position < position_; ++position) {
    values.push_back(made_[position].value);
  }
  return values;
}

}  // namespace trawl::model
