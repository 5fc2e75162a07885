#include "checker/checkpoint/checkpoints.h"

#include <unistd.h>

#include <random>

#include "tests/unit/checker/explore/corpus.h"

namespace trawl::checker {
namespace {

std::string fixture() {
  return std::string(MappedFile("tests/commands/large_runs/fixtures/format_1.checkpoint").bytes());
}

std::string scratch_path() {
  return std::filesystem::temp_directory_path() / ("trawl-test-" + std::to_string(getpid()) + ".checkpoint");
}

/// `bytes` with a checksum that suits them, so that the reader looks further.
std::string resealed(std::string bytes) {
  bytes.resize(bytes.size() - number_bytes);
  ByteWriter trailer;
  trailer.number(checksum(bytes));
  return bytes + trailer.bytes();
}

TEST_CASE("the checksum is CRC-64/XZ, however the bytes are split") {
  CHECK(checksum("123456789") == 0x995DC9BBDF1939FA);
  CHECK(checksum("6789", checksum("12345")) == 0x995DC9BBDF1939FA);
}

TEST_CASE("a checkpoint of format 1 reads as it was written") {
  const std::string bytes = fixture();
  const Checkpoint checkpoint = read_checkpoint(bytes);
  const CheckpointHeader& header = checkpoint.header;
  CHECK(header.origin.settings == "-D most=4 --keep-going");
  CHECK(header.level_ends.front() == 1);
  CHECK(header.position.expanded < header.position.stored);
  CHECK(header.position.tally.shortest_violation() == 2);
  CHECK(bytes.starts_with(header_bytes(header)));
}

TEST_CASE("a checkpoint that is cut short, or has any bit changed, is refused") {
  const std::string bytes = fixture();
  for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
    CHECK_THROWS_AS(read_checkpoint(bytes.substr(0, offset)), BadBytes);
    std::string changed = bytes;
    changed[offset] = static_cast<char>(changed[offset] ^ (1 << offset % 8));
    CHECK_THROWS_AS(read_checkpoint(changed), BadBytes);
  }
}

TEST_CASE("behind a right checksum, no size is trusted") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases must be the same each time.
  const std::string original = fixture();
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string bytes = original;
    for (unsigned changes = 1 + random() % 3; changes != 0; --changes) {
      bytes[random() % bytes.size()] = static_cast<char>(random());
    }
    bytes = resealed(bytes);
    try {
      const Checkpoint read = read_checkpoint(bytes);
      CHECK(read.states.size() == read.header.position.stored * read.header.bytes_per_state());
      CHECK(read.header.position.expanded <= read.header.position.stored);
    } catch (const BadBytes&) {
      ++refused;
    }
  }
  CHECK(refused > 500);
}

TEST_CASE("a search that is stopped twice and resumed ends as one that is not") {
  const std::string path = scratch_path();
  std::size_t compared = 0;
  for (const CorpusModel& entry : corpus()) {
    const ir::Program& program = entry.model.program;
    SearchOptions options = plain_options(true);
    const SearchResult whole = search(program, options);
    if (whole.states < 3) {
      continue;
    }
    CAPTURE(entry.path);
    std::string notices;
    SearchResult result;
    for (std::uint64_t thirds = 1; thirds <= 3; ++thirds) {
      Checkpoints checkpoints({.path = path,
                               .interval = std::chrono::hours(1),
                               .resumes = thirds > 1,
                               .notify = [&](const std::string& line) { notices += line; }},
                              program);
      options.checkpoints = &checkpoints;
      options.limits.states = thirds < 3 ? std::optional(whole.states * thirds / 3) : std::nullopt;
      result = search(program, options);
    }
    CHECK(notices.find("resumed") != std::string::npos);
    CHECK(notices.find("starts again") == std::string::npos);
    check_same_result(result, whole);
    std::filesystem::remove(path);
    ++compared;
  }
  CHECK(compared > 50);
}

TEST_CASE("the last save comes before the traces, and an interrupt gives those up") {
  const model::Model model = model::compile(make_source("test.trawl", R"(
    var n: 0..99
    action up when n < 99 { n += 1 }
    invariant low: n < 5
  )"));
  std::atomic<bool> interrupt = false;
  Checkpoints checkpoints({.path = scratch_path(),
                           .interval = std::chrono::hours(1),
                           .notify = [&](const std::string& line) { interrupt = line.starts_with("saved"); }},
                          model.program);
  SearchOptions options = plain_options(true);
  options.limits = {.states = 20, .interrupt = &interrupt};
  options.checkpoints = &checkpoints;
  const SearchResult result = search(model.program, options);
  CHECK(result.stop == Stop::Interrupted);
  CHECK(result.findings[0].status == Status::Undecided);
  CHECK(std::filesystem::remove(scratch_path()));
}

}  // namespace
}  // namespace trawl::checker
