#include "model/ir/note.h"

namespace trawl::ir {

std::string Note::kind_of(std::size_t hole) const {
  return markup && markup->kinds.contains(hole) ? markup->kinds.at(hole) : "";
}

std::string Note::words(const std::function<std::string(std::size_t hole)>& shown) const {
  std::string text = texts.front();
  for (std::size_t hole = 0; is_in_words(hole); ++hole) {
    const std::string owner = kind_of(hole);
    text += owner.empty() ? shown(hole) : owner.substr(owner.rfind('.') + 1) + "[" + shown(hole) + "]";
    text += texts[hole + 1];
  }
  return text;
}

}  // namespace trawl::ir
