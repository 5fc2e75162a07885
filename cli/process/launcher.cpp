#include "cli/process/launcher.h"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <tuple>

#include "checker/distributed/launch.h"
#include "cli/flags/model_flags.h"
#include "support/diagnostic.h"
#include "support/terminal.h"

namespace trawl::cli {
namespace {

/// MPI starts once in a process, so there is one of these at most.
std::optional<checker::Ranks> launched;

[[noreturn]] void refuse(const std::string& what, const std::string& hint) {
  throw InputError({{}, fmt::format("a search on several MPI ranks does not cover {}", what), hint});
}

/// The first rank's ending, unless another has failed and it has not.
ExitStatus common_ending(checker::Ranks& ranks, const ExitStatus& own) {
  const std::vector<std::string> endings = ranks.leave(static_cast<char>(own.status) + own.error);
  ExitStatus common{static_cast<ExitCode>(endings.front().front()), endings.front().substr(1)};
  for (std::size_t rank = 1; rank < endings.size() && common.error.empty(); ++rank) {
    if (endings[rank].size() > 1) {
      common = {static_cast<ExitCode>(endings[rank].front()),
                fmt::format("trawl: rank {} failed:\n{}", rank, endings[rank].substr(1))};
    }
  }
  if (common.error.empty() && common.status == ExitCode::InternalError) {
    common.error = fmt::format("trawl: error: {}\n", checker::RankLeft().what());
  }
  return common;
}

}  // namespace

void join_launch(std::string_view command) {
  launched = checker::join_ranks();
  if (launched) {
    // The launcher's terminal stands in for standard output, even when that goes to a file.
    setenv("NO_COLOR", "1", 0);
  }
  if (!is_reporter()) {
    std::ignore = std::freopen("/dev/null", "w", stdout);
  }
  if (launched && command != "check" && !command.empty() && !command.starts_with('-')) {
    refuse(
        fmt::format("'trawl {}'", printable(command)),
        "only 'trawl check' is shared; with TRAWL_MPI=off in its environment, each process works by itself");
  }
}

void share_with_ranks(Invocation& invocation) {
  if (!launched) {
    return;
  }
  checker::SearchOptions& search = invocation.request.search;
  if (invocation.checkpoint.path || invocation.checkpoint.resumes) {
    refuse("checkpoints", "only a single process can save its search");
  }
  if (search.reducing == checker::Reducing::Always) {
    refuse("--por always", "leave that flag out");
  }
  search.ranks = &*launched;
  checker::share_machine(search);
}

bool is_reporter() {
  return !launched || launched->own() == 0;
}

ExitCode finish(const ExitStatus& ending) {
  if (!launched) {
    print_error(ending.error);
    return ending.status;
  }
  const ExitStatus common = common_ending(*launched, ending);
  // The launcher kills the rest once a rank exits with any status but 0, so all must be written before then.
  if (is_reporter()) {
    std::fflush(stdout);
    print_error(common.error);
  }
  launched->disband();
  return common.status;
}

}  // namespace trawl::cli
