// Checks random models with the product and with a naive checker; see docs/internals/harness.md.
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>

#include "tests/differential/harness/cases.h"
#include "tests/differential/harness/comparison.h"
#include "tests/differential/harness/shrink.h"
#include "tests/differential/harness/tally.h"
#include "tests/differential/harness/tree/printer.h"

namespace harness {
namespace {

constexpr const char* usage =
    "usage: trawl_harness [--profile safety|progress|timed|loose] [--first-seed N] [--count N] [--print] "
    "[--no-shrink]\n";

struct Options {
  Profile profile = Profile::Safety;
  std::uint64_t first_seed = 1;
  std::uint64_t count = 100;
  /// Prints the models instead of checking them.
  bool print = false;
  bool shrink = true;
};

/// Throws std::logic_error for bad usage.
Options parse(const std::vector<std::string>& arguments) {
  const std::map<std::string, Profile> profiles{{"safety", Profile::Safety},
                                                {"progress", Profile::Progress},
                                                {"timed", Profile::Timed},
                                                {"loose", Profile::Loose}};
  Options options;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& flag = arguments[i];
    if (flag == "--profile") {
      options.profile = profiles.at(arguments.at(++i));
    } else if (flag == "--first-seed") {
      options.first_seed = std::stoull(arguments.at(++i));
    } else if (flag == "--count") {
      options.count = std::stoull(arguments.at(++i));
    } else if (flag == "--print") {
      options.print = true;
    } else if (flag == "--no-shrink") {
      options.shrink = false;
    } else {
      throw std::invalid_argument(flag);
    }
  }
  return options;
}

/// What to say if a failed assertion or a crash ends the process.
std::string last_words;

void say_last_words(int signal) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, last_words.data(), last_words.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void report(Model model, std::uint64_t seed, Disagreement found, bool should_shrink) {
  const auto still_fails = [&] {
    const std::vector<naive::Answer> answers = solve_naively(model);
    const auto again =
        answers.empty() ? std::nullopt : compare(model, answers, seed, found.setup).disagreement;
    if (!again || again->topic != found.topic) {
      return false;
    }
    found.detail = again->detail;
    return true;
  };
  if (should_shrink) {
    shrink(model, still_fails);
  }
  fmt::print("seed {}: {}: {}\nwith {}\n\n{}\n", seed, found.topic, found.detail, found.setup, print(model));
  std::fflush(stdout);
}

int run(const Options& options) {
  Tally tally;
  std::uint64_t failed = 0;
  for (std::uint64_t i = 0; i < options.count; ++i) {
    const std::uint64_t seed = options.first_seed + i;
    last_words = fmt::format("stopped at seed {}; --print shows its model\n", seed);
    const Model model = generate(options.profile, seed);
    if (options.print) {
      fmt::print("// seed {}\n{}\n", seed, print(model));
      continue;
    }
    const std::vector<naive::Answer> answers = solve_naively(model);
    const Comparison comparison = compare(model, answers, seed);
    tally.add(model, answers, comparison);
    if (comparison.disagreement) {
      ++failed;
      report(model, seed, *comparison.disagreement, options.shrink);
    } else if (comparison.undecided + comparison.missing_regions > 0) {
      fmt::print("seed {}: the product left {} verdicts unknown and {} regions out\n", seed,
                 comparison.undecided, comparison.missing_regions);
    }
  }
  if (options.print) {
    return 0;
  }
  fmt::print("{}{}{} passed, {} failed\n", tally.summary(),
             tally.gave_up_too_often() ? "the product gave up too often\n" : "", options.count - failed,
             failed);
  return failed > 0 || tally.gave_up_too_often() ? 1 : 0;
}

}  // namespace
}  // namespace harness

int main(int argc, char** argv) {
  harness::Options options;
  try {
    options = harness::parse({argv + 1, argv + argc});
  } catch (const std::logic_error&) {
    std::fputs(harness::usage, stderr);
    return 2;
  }
  for (const int signal : {SIGABRT, SIGSEGV, SIGTERM}) {
    std::signal(signal, harness::say_last_words);
  }
  return harness::run(options);
}
