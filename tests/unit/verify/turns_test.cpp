#include "verify/turns.h"

#include <doctest/doctest.h>

#include <optional>
#include <string>
#include <vector>

namespace trawl::verify {
namespace {

using std::chrono::seconds;

/// Each job as it finishes, with the time then, and whether it had enough: "1 done at 12".
std::vector<std::string> play(const std::vector<int>& needs, std::optional<int> limit) {
  const Turns::Clock::time_point start;
  Turns::Clock::time_point clock = start;
  std::vector<bool> is_done(needs.size());
  std::vector<std::string> log;
  const Turns turns{[&](std::size_t job, Turns::Deadline deadline) -> bool {
                      const Turns::Clock::time_point end = clock + seconds(needs[job]);
                      is_done[job] = !deadline || end <= *deadline;
                      clock = is_done[job] ? end : *deadline;
                      return is_done[job];
                    },
                    [&](std::size_t job) {
                      log.push_back(std::to_string(job) + (is_done[job] ? " done at " : " cut at ") +
                                    std::to_string((clock - start) / seconds(1)));
                    },
                    [&] { return clock; }};
  turns.take(needs.size(), limit ? Turns::Deadline(start + seconds(*limit)) : std::nullopt);
  return log;
}

TEST_CASE("quick jobs run once, in order") {
  CHECK(play({1, 2, 3}, std::nullopt) ==
        std::vector<std::string>{"0 done at 1", "1 done at 3", "2 done at 6"});
}

TEST_CASE("a slow job lets the others go first, and then has all the time that it needs") {
  CHECK(play({1000, 1, 20}, std::nullopt) ==
        std::vector<std::string>{"1 done at 11", "2 done at 81", "0 done at 1081"});
}

TEST_CASE("a deadline is shared, and what quick jobs leave goes to the slow ones") {
  CHECK(play({12, 1, 1}, 30) == std::vector<std::string>{"1 done at 11", "2 done at 12", "0 done at 24"});
  CHECK(play({1000, 1000}, 30) == std::vector<std::string>{"0 cut at 30", "1 cut at 30"});
}

TEST_CASE("every job is finished even with no time at all") {
  CHECK(play({1, 1}, 0) == std::vector<std::string>{"0 cut at 0", "1 cut at 0"});
}

}  // namespace
}  // namespace trawl::verify
