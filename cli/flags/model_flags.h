// The flags of the commands that search a model.
#pragma once

#include "cli/flags/flags.h"

namespace trawl::cli {

Run declare_check(Flags& flags);
Run declare_test(Flags& flags);
Run declare_review(Flags& flags);
Run declare_explain(Flags& flags);
Run declare_solve(Flags& flags);
Run declare_replay(Flags& flags);
Run declare_simulate(Flags& flags);

}  // namespace trawl::cli
