// Tells a run of a timeline's model with the history's own names.
#pragma once

#include "cluster/conform/search/conform.h"
#include "cluster/conform/timeline/timeline.h"
#include "model/ir/path.h"

namespace trawl::cluster::conform {

struct Story {
  /// A step that shows an event, or an act, has that one's place. The others have none.
  counterexamples::Trace run;
  std::vector<Mention> assumptions;
  /// How often each of the model's faults happens, by the last part of its name.
  std::map<std::string, int> faults;
};

/// Replays the path from the start. Throws std::logic_error if it is no run.
Story narrate(const ir::Program& program, const ir::Path& path, const Timeline& timeline);

}  // namespace trawl::cluster::conform
