#include "model/ir/flow.h"

#include <algorithm>
#include <optional>

namespace trawl::ir {

std::vector<BlockId> reachable_blocks(const Function& function, bool through_narration) {
  std::vector<BlockId> finished;
  std::vector<bool> is_seen(function.blocks.size());
  std::vector<BlockId> stack = {0};
  is_seen[0] = true;
  while (!stack.empty()) {
    const Terminator& terminator = function.blocks[stack.back()].terminator;
    std::optional<BlockId> unseen;
    for_each_successor(terminator, [&](BlockId next) {
      const bool narrates = terminator.exit == Exit::Narrate && next != terminator.otherwise;
      if (!is_seen[next] && (through_narration || !narrates)) {
        unseen = next;
      }
    });
    if (unseen) {
      is_seen[*unseen] = true;
      stack.push_back(*unseen);
    } else {
      finished.push_back(stack.back());
      stack.pop_back();
    }
  }
  std::ranges::reverse(finished);
  return finished;
}

}  // namespace trawl::ir
