// Tells a run of a script's model with the history's own names.
#pragma once

#include "cluster/history/conform.h"
#include "cluster/history/script/script.h"
#include "model/ir/path.h"

namespace trawl::cluster::history {

struct Story {
  /// A step that shows an event, or an act, has that one's place. The others have none.
  counterexamples::Trace run;
  std::vector<Mention> assumptions;
  /// How often each of the model's faults happens, by the last part of its name.
  std::map<std::string, int> faults;
};

/// Replays the path from the start. Throws std::logic_error if it is no run.
Story retell(const ir::Program& program, const ir::Path& path, const Script& script);

}  // namespace trawl::cluster::history
