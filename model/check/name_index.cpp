#include "model/check/name_index.h"

namespace trawl::check {

void NameIndex::add(Span use, Entity entity) {
  mentions_.try_emplace({use.source, use.end}, NameUse{use, std::move(entity)});
}

const NameUse* NameIndex::find(const Source& source, std::size_t offset) const {
  const auto next = mentions_.lower_bound({&source, offset});
  if (next == mentions_.end()) {
    return nullptr;
  }
  const Span use = next->second.use;
  return use.source == &source && use.begin <= offset ? &next->second : nullptr;
}

}  // namespace trawl::check
