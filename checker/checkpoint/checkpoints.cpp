// A save writes the states of the last position at which no thread was at work, and replaces the file whole.
// A resume uses them only if this release gives them the same meaning, and otherwise starts again.
#include "checker/checkpoint/checkpoints.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <new>
#include <system_error>
#include <utility>

#include "checker/checkpoint/fingerprint.h"
#include "checker/explore/refusals.h"
#include "checker/store/state_importer.h"
#include "support/diagnostic.h"

namespace trawl::checker {
namespace {

namespace fs = std::filesystem;

/// A stride is the work between two positions that can be saved. Long ones lose more work at a stop, and
/// short ones make the threads wait for each other more often.
constexpr std::chrono::milliseconds shortest_stride{10};
constexpr std::chrono::milliseconds longest_stride{50};
constexpr std::size_t buffer_bytes = std::size_t{1} << 20;
constexpr const char* start_afresh =
    "to start again, leave out --resume, and remove the file or give --checkpoint another";

std::string in_words(const std::string& settings) {
  return settings.empty() ? "no settings" : fmt::format("'{}'", printable(settings));
}

/// Stores the saved states from the store's size up to `end`. Returns false if the watchdog stopped it.
bool load_up_to(std::uint64_t end, SavedStates& saved, const MappedFile& file, StateSpace& space) {
  Watchdog& watchdog = space.context.watchdog;
  const std::size_t words = space.context.program.state_words();
  const std::uint64_t most = std::max<std::size_t>(buffer_bytes / (words * sizeof(ir::Word)), 1);
  if (space.store.wants_reshaping()) {
    space.store.reshape(*watchdog.flag());
  }
  space.store.pack();
  StateImporter importer(space.store, words);
  ir::Bits states;
  for (std::uint64_t next = space.store.size(); next < end;) {
    if (watchdog.stopped()) {
      return false;
    }
    const std::uint64_t count = std::min(most, end - next);
    states.resize(count * words);
    for (std::uint64_t index = 0; index < count; ++index) {
      saved.unpack(next++, &states[index * words]);
    }
    importer.add(states);
    if (count == most) {
      file.release();
    }
  }
  importer.flush();
  require_intact(space.store.size() == end, "it holds a state twice");
  return true;
}

}  // namespace

Checkpoints::Checkpoints(Options options, const ir::Program& program)
    : options_(std::move(options)),
      origin_{source_fingerprint(program), options_.settings},
      name_(printable(options_.path)) {
  refuse_constraints(program, "--checkpoint");
  refuse_properties(program, "--checkpoint", "timed property",
                    [](const ir::Property& property) { return property.needs_monitor; });
  if (options_.resumes) {
    open_saved();
  }
  check_path();
}

void Checkpoints::check_path() {
  const auto reject = [this](const std::string& reason, const char* hint = "") {
    throw InputError({{}, fmt::format("cannot save a checkpoint to '{}': {}", name_, reason), hint});
  };
  try {
    target_ = fs::weakly_canonical(options_.path);
    const bool exists = fs::exists(target_);
    if (!fs::path(target_).has_filename() || (exists && !fs::is_regular_file(target_))) {
      reject("it is not a file");
    }
    if (exists && !options_.resumes && !fs::is_empty(target_)) {
      if (!MappedFile(target_).bytes().starts_with(checkpoint_magic)) {
        reject("that would replace a file that is not a checkpoint");
      }
      reject("it holds the checkpoint of an earlier run",
             "to go on from it, add --resume; to start again, remove it or give --checkpoint another file");
    }
    const Replacement trial(target_);
  } catch (const std::system_error& error) {
    reject(error.code().message());
  }
}

void Checkpoints::open_saved() {
  try {
    if (fs::exists(options_.path) && !fs::is_regular_file(options_.path)) {
      refuse("it is not a file");
    }
    file_ = std::make_unique<MappedFile>(options_.path);
    saved_ = read_checkpoint(file_->bytes());
    file_->release();
  } catch (const std::system_error& error) {
    refuse(error.code().message(), start_afresh);
  } catch (const BadBytes& error) {
    refuse(error.what(), start_afresh);
  }
  const Origin& then = saved_.header.origin;
  if (then.sources != origin_.sources) {
    refuse("it is of another model, or the model or a file that it imports has changed", start_afresh);
  }
  if (then.settings != origin_.settings) {
    refuse(fmt::format("it was saved with {}, and this run has {}", in_words(then.settings),
                       in_words(origin_.settings)),
           "give the same settings again; threads, engine, limits and format may differ");
  }
}

Position Checkpoints::restore(StateSpace& space) {
  Position start{.tally = Tally(space.context.program)};
  try {
    if (!file_) {
      position_ = start;
    } else if (!means_the_same(space)) {
      set_aside_saved();
      position_ = start;
    } else if (load(space)) {
      position_ = saved_.header.position;
      has_resumed_ = true;
      position_is_saved_ = true;
      options_.notify(fmt::format("resumed from {} with {} states", name_, position_->stored));
    }
  } catch (const BadBytes& error) {
    refuse(error.what(), start_afresh);
  } catch (const std::bad_alloc&) {
    space.context.watchdog.stop(Stop::MemoryLimit);
  }
  saved_ = {};
  file_.reset();
  last_reached_ = last_saved_ = Clock::now();
  return position_.value_or(start);
}

void Checkpoints::blame_resumed_states() const {
  if (has_resumed_) {
    refuse("it holds a state that no step of the model leads to", start_afresh);
  }
}

bool Checkpoints::means_the_same(const StateSpace& space) {
  const CheckpointHeader& header = saved_.header;
  if (header.code_fingerprint != code_fingerprint(space.context)) {
    return false;
  }
  require_fit(header, space.context.program);
  ir::Bits state(space.context.program.state_words());
  const auto state_at = [&](std::uint64_t number) {
    saved_.states.unpack(number, state.data());
    return state.data();
  };
  return header.step_fingerprint == step_fingerprint(space.context, header.position.expanded, state_at);
}

/// Keeps a copy of a checkpoint that this release cannot trust. The release that wrote it can still resume
/// it, and the next save would overwrite it.
void Checkpoints::set_aside_saved() {
  const std::string kept = fmt::format("{}.{:016x}.old", target_, saved_.checksum);
  std::error_code error;
  fs::create_hard_link(target_, kept, error);
  if (error) {
    fs::copy_file(target_, kept, fs::copy_options::skip_existing, error);
  }
  if (error) {
    refuse(fmt::format("it is from another release, and no copy can be kept: {}", error.message()),
           start_afresh);
  }
  options_.notify(
      fmt::format("{} is from a release that compiles this model differently, so the search starts again; it "
                  "is kept as {}",
                  name_, printable(kept)));
}

bool Checkpoints::load(StateSpace& space) {
  const CheckpointHeader& header = saved_.header;
  for (const std::uint64_t end : header.level_ends) {
    // The store may reorder what it is given between two flushes, so the expanded states go in by themselves.
    if (!load_up_to(std::min(end, header.position.expanded), saved_.states, *file_, space) ||
        !load_up_to(end, saved_.states, *file_, space)) {
      return false;
    }
    space.context.watchdog.report_depth(space.level_ends.size());
    space.level_ends.push_back(end);
  }
  return load_up_to(header.position.stored, saved_.states, *file_, space);
}

void Checkpoints::reach(StateSpace& space, Position position) {
  const Clock::time_point now = Clock::now();
  const bool was_whole_stride = position_ && position.expanded - position_->expanded == stride_;
  if (now - last_reached_ > longest_stride) {
    stride_ = (stride_ + 1) / 2;
  } else if (now - last_reached_ < shortest_stride && was_whole_stride) {
    stride_ *= 2;
  }
  position_ = std::move(position);
  position_is_saved_ = false;
  if (now - last_saved_ >= options_.interval) {
    save(space);
    last_saved_ = Clock::now();
  }
  last_reached_ = Clock::now();
}

void Checkpoints::save_last(StateSpace& space, Stop stop) {
  if (stop == Stop::Exhausted || stop == Stop::Violation || std::exchange(has_ended_, true)) {
    return;
  }
  if (!position_) {
    options_.notify(fmt::format("stopped while reading {}, which is unchanged", name_));
  } else if (position_is_saved_ || save(space)) {
    options_.notify(
        fmt::format("saved {} states to {}; --resume goes on from there", position_->stored, name_));
  } else {
    lost_work_ = true;
  }
}

bool Checkpoints::save(StateSpace& space) {
  std::string reason;
  try {
    if (position_) {
      write(space, *position_);
    }
    position_is_saved_ = true;
    return true;
  } catch (const std::system_error& error) {
    reason = error.what();
  } catch (const std::bad_alloc&) {
    reason = "out of memory";
  }
  options_.notify(
      fmt::format("error: cannot save a checkpoint to '{}': {}; any earlier one stays", name_, reason));
  return false;
}

void Checkpoints::write(StateSpace& space, const Position& position) {
  StateCodec codec(space.store.nodes());
  const auto state_at = [&](std::uint64_t number) { return codec.decode(space.store.key(number)); };
  const std::span level_ends(space.level_ends.data(), position.levels);
  const CheckpointHeader header{
      .origin = origin_,
      .code_fingerprint = code_fingerprint(space.context),
      .step_fingerprint = step_fingerprint(space.context, position.expanded, state_at),
      .state_bits = space.context.program.state_bits,
      .level_ends = {level_ends.begin(), level_ends.end()},
      .position = position};
  Replacement file(target_);
  std::uint64_t sum = 0;
  const auto append = [&](std::string_view bytes) {
    sum = checksum(bytes, sum);
    file.write(bytes);
  };
  append(header_bytes(header));
  write_states(header.state_bits, position.stored, state_at, append);
  ByteWriter trailer;
  trailer.number(sum);
  file.write(trailer.bytes());
  file.commit();
}

void Checkpoints::refuse(const std::string& reason, const std::string& hint) const {
  throw InputError({{}, fmt::format("cannot resume from '{}': {}", name_, reason), hint});
}

}  // namespace trawl::checker
