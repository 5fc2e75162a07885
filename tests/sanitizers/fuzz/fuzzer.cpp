// The libFuzzer target of every reader; `--reader=NAME` picks one. It runs from the project's root, and
// `--scratch=FILE` is where a reader that takes a path finds its input.
//
// Any input must be read, or refused with an InputError. Another exception is a finding, like a crash.
#include <chrono>
#include <cstring>
#include <fstream>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "checker/checkpoint/checkpoints.h"
#include "checker/explore/state_space.h"
#include "cluster/conform/history/history.h"
#include "cluster/objects/read_objects.h"
#include "counterexamples/saved/saved_file.h"
#include "model/base/read_source.h"
#include "model/format/format.h"
#include "support/diagnostic.h"
#include "verify/replay.h"

namespace trawl::fuzz {
namespace {

using Reader = void (*)(const std::string& bytes);

Reader chosen_reader = nullptr;
std::string scratch_path;

const std::string& as_file(const std::string& bytes) {
  if (!(std::ofstream(scratch_path, std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("cannot write " + scratch_path);
  }
  return scratch_path;
}

/// Enough to run what was read, and so to see whether it was understood.
checker::SearchOptions short_search() {
  using std::chrono_literals::operator""ms;
  return {.threads = 1,
          .engine = checker::EngineChoice::Interpreter,
          .limits = {.states = 50, .deadline = std::chrono::steady_clock::now() + 200ms}};
}

void read_model(const std::string& bytes) {
  const std::string formatted = format::formatted("model.trawl", bytes);
  if (format::formatted("model.trawl", formatted) != formatted) {
    throw std::logic_error("formatting twice differs from formatting once");
  }
  verify::check({.source = make_source("model.trawl", bytes), .search = short_search()});
}

void read_trace(const std::string& bytes) {
  verify::replay(counterexamples::read_saved_trace(as_file(bytes)), {.search = short_search()});
}

void read_checkpoint(const std::string& bytes) {
  static const model::Model model =
      model::compile(model::read_source("tests/commands/large_runs/fixtures/format_1.trawl"));
  checker::Checkpoints checkpoints(
      {.path = as_file(bytes), .resumes = true, .settings = "--keep-going", .notify = [](const auto&) {}},
      model.program);
  const checker::SearchOptions options = short_search();
  checker::SearchContext context(model.program, options);
  checker::StateSpace space(context);
  checkpoints.restore(space);
}

void read_manifest(const std::string& bytes) {
  cluster::read_objects({as_file(bytes)});
}

void read_history(const std::string& bytes) {
  cluster::conform::read_history({as_file(bytes)});
}

std::string flag_value(std::span<char*> arguments, std::string_view flag) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(flag)) {
      return std::string(argument.substr(flag.size()));
    }
  }
  throw std::invalid_argument(std::string(flag) + " is missing");
}

void choose_reader(std::span<char*> arguments) {
  const std::map<std::string, Reader> readers = {{"model", read_model},
                                                 {"trace", read_trace},
                                                 {"checkpoint", read_checkpoint},
                                                 {"manifest", read_manifest},
                                                 {"history", read_history}};
  chosen_reader = readers.at(flag_value(arguments, "--reader="));
  scratch_path = flag_value(arguments, "--scratch=");
}

/// Without its checksum, a changed checkpoint would never get past the first test.
void seal(std::span<char> bytes) {
  if (chosen_reader == read_checkpoint && bytes.size() >= checker::number_bytes) {
    const std::size_t covered = bytes.size() - checker::number_bytes;
    const std::uint64_t sum = checker::checksum({bytes.data(), covered});
    std::memcpy(&bytes[covered], &sum, sizeof(sum));
  }
}

}  // namespace
}  // namespace trawl::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer declares these.
extern "C" {

std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

int LLVMFuzzerInitialize(int* count, char*** arguments) {
  trawl::fuzz::choose_reader({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room, unsigned /*seed*/) {
  const std::size_t new_size = LLVMFuzzerMutate(data, size, room);
  trawl::fuzz::seal({data, new_size});
  return new_size;
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    trawl::fuzz::chosen_reader({data, size});
  } catch (const trawl::InputError&) {
    return 0;
  }
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
