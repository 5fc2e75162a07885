// The commands. Each declares its flags, and gives back what runs it once they are parsed.
#pragma once

#include <string_view>
#include <vector>

#include "cli/flags/flags.h"
#include "reports/contents/report.h"

namespace trawl::cli {

CommandBody declare_check(Flags& flags);
CommandBody declare_test(Flags& flags);
CommandBody declare_review(Flags& flags);
CommandBody declare_explain(Flags& flags);
CommandBody declare_solve(Flags& flags);
CommandBody declare_replay(Flags& flags);
CommandBody declare_simulate(Flags& flags);
CommandBody declare_manifests(Flags& flags);
CommandBody declare_conform(Flags& flags);
CommandBody declare_run(Flags& flags);
CommandBody declare_new(Flags& flags);
CommandBody declare_fmt(Flags& flags);
CommandBody declare_lsp(Flags& flags);
CommandBody declare_completion(Flags& flags);
CommandBody declare_man(Flags& flags);

/// In the order of the usage.
std::vector<Command> all_commands();

/// Writes the report to standard output, and gives the exit status that goes with it in every format.
ExitCode print_report(const reports::Report& report, ReportFormat format);

/// The text of starter.trawl, which the build puts into the binary.
std::string_view starter_model();

}  // namespace trawl::cli
