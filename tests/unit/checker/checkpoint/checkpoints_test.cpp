#include "checker/checkpoint/checkpoints.h"

#include <unistd.h>

#include <random>
#include <set>

#include "tests/unit/checker/explore/corpus.h"

namespace trawl::checker {
namespace {

std::string fixture(int version) {
  const std::string name = "format_" + std::to_string(version) + ".checkpoint";
  return std::string(MappedFile("tests/commands/large_runs/fixtures/" + name).bytes());
}

std::vector<ir::Bits> unpacked(SavedStates& saved, std::uint64_t bits, std::uint64_t count) {
  std::vector<ir::Bits> states(count, ir::Bits(model::words_for(bits)));
  for (std::uint64_t number = 0; number < count; ++number) {
    saved.unpack(number, states[number].data());
  }
  return states;
}

std::vector<ir::Bits> states_of(Checkpoint& checkpoint) {
  return unpacked(checkpoint.states, checkpoint.header.state_bits, checkpoint.header.position.stored);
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

TEST_CASE("a checkpoint of any format reads as it was written") {
  std::vector<std::set<ir::Bits>> contents;
  for (const int version : {1, 2}) {
    const std::string bytes = fixture(version);
    Checkpoint checkpoint = read_checkpoint(bytes);
    const CheckpointHeader& header = checkpoint.header;
    CHECK(header.origin.settings == "-D most=4 --keep-going");
    CHECK(header.level_ends.front() == 1);
    CHECK(header.position.expanded < header.position.stored);
    CHECK(header.position.tally.shortest_violation() == 2);
    constexpr std::size_t after_version = checkpoint_magic.size() + number_bytes;
    CHECK(bytes.substr(after_version).starts_with(header_bytes(header).substr(after_version)));
    const std::vector<ir::Bits> states = states_of(checkpoint);
    CHECK(contents.emplace_back(states.begin(), states.end()).size() == header.position.stored);
  }
  CHECK(contents.front() == contents.back());
}

TEST_CASE("states come back from their blocks, in any order") {
  // Several blocks, a whole number of them, one state in each, and none.
  for (const auto& [bits, count] :
       {std::pair<std::uint64_t, std::uint64_t>{4001, 5000}, {8192, 2048}, {9'000'000, 2}, {0, 1}, {7, 0}}) {
    CAPTURE(bits);
    std::mt19937_64 random(bits);
    std::vector<ir::Bits> states(count, ir::Bits(model::words_for(bits)));
    for (ir::Bits& state : states) {
      const std::uint64_t width = std::min<std::uint64_t>(bits, 40);
      model::write_bits(state.data(), bits - width, width, random() & model::low_mask(width));
    }
    std::string bytes;
    write_states(
        bits, count, [&](std::uint64_t number) { return states[number].data(); },
        [&](std::string_view block) { bytes += block; });
    SavedStates saved(bytes, true, bits, count);
    CHECK((unpacked(saved, bits, count) == states));
    CHECK((unpacked(saved, bits, count) == states));
    const auto read_one_more = [&, width = bits, more = count + 1] {
      SavedStates wrong(bytes, true, width, more);
      unpacked(wrong, width, more);
    };
    CHECK_THROWS_AS(read_one_more(), BadBytes);
  }
}

TEST_CASE("a checkpoint that is cut short, or has any bit changed, is refused") {
  for (const std::string& bytes : {fixture(1), fixture(2)}) {
    for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
      CHECK_THROWS_AS(read_checkpoint(bytes.substr(0, offset)), BadBytes);
      std::string changed = bytes;
      changed[offset] = static_cast<char>(changed[offset] ^ (1 << offset % 8));
      CHECK_THROWS_AS(read_checkpoint(changed), BadBytes);
    }
  }
}

TEST_CASE("behind a right checksum, no size is trusted") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases must be the same each time.
  for (const std::string& original : {fixture(1), fixture(2)}) {
    const std::uint64_t state_bits = read_checkpoint(original).header.state_bits;
    int refused = 0;
    for (int round = 0; round < 5000; ++round) {
      std::string bytes = original;
      for (unsigned changes = 1 + random() % 3; changes != 0; --changes) {
        bytes[random() % bytes.size()] = static_cast<char>(random());
      }
      bytes = resealed(bytes);
      try {
        Checkpoint read = read_checkpoint(bytes);
        CHECK(read.header.position.expanded <= read.header.position.stored);
        // A search reads states only if they have its own width.
        if (read.header.state_bits == state_bits) {
          CHECK(states_of(read).size() == read.header.position.stored);
        }
      } catch (const BadBytes&) {
        ++refused;
      }
    }
    CHECK(refused > 500);
  }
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
