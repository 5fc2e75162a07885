#include "checker/progress/successors.h"

namespace trawl::checker::progress {

static_assert(RowTable::absent == no_vertex);

Successors::Successors(StateSpace& space, const Watchdog& watchdog)
    : store_(space.store),
      watchdog_(watchdog),
      expander_(space.context.engine, watchdog.flag()),
      codec_(space.store.nodes()),
      canonicaliser_(space.context.symmetry, space.pinned),
      finder_(space.store, codec_) {}

}  // namespace trawl::checker::progress
