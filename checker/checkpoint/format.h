// The bytes of a checkpoint. docs/internals/checkpoints.md has the layout, which must stay readable for good.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "checker/checkpoint/bytes.h"
#include "checker/checkpoint/saved_states.h"
#include "checker/explore/tally.h"

namespace trawl::checker {

inline constexpr std::string_view checkpoint_magic = "TRAWLCKP";

/// What the user asked for. Every release describes the same request alike.
struct Origin {
  /// A checksum of the model and of the files that it imports, the library aside.
  std::uint64_t sources = 0;
  /// The flags that shape the search, in a fixed order; those at their defaults are left out.
  std::string settings;
};

/// A moment of a search at which no thread was at work. States are only ever added, so it stays true of the
/// first `stored` however the search goes on.
struct Position {
  /// How many levels were closed.
  std::size_t levels = 0;
  /// How many states were expanded: those of every level but the last, and some or all of the last.
  std::uint64_t expanded = 0;
  std::uint64_t stored = 0;
  /// What expanding those states has shown.
  Tally tally;
};

struct CheckpointHeader {
  Origin origin;
  /// How the release that wrote it compiled and ran the model; see fingerprint.h.
  std::uint64_t code_fingerprint = 0;
  std::uint64_t step_fingerprint = 0;
  std::uint64_t state_bits = 0;
  std::vector<std::uint64_t> level_ends;
  Position position;
};

struct Checkpoint {
  CheckpointHeader header;
  /// `position.stored` of them, within the bytes that were read.
  SavedStates states;
  std::uint64_t checksum = 0;
};

/// All that comes before the states, in the newest format. After them comes the checksum of everything else.
std::string header_bytes(const CheckpointHeader& header);

/// Takes any bytes at all, of any format. Throws BadBytes.
Checkpoint read_checkpoint(std::string_view bytes);

/// Throws BadBytes unless every size and index in `header` suits `program`.
void require_fit(const CheckpointHeader& header, const ir::Program& program);

void write_tally(ByteWriter& writer, const Tally& tally);
Tally read_tally(ByteReader& reader);

}  // namespace trawl::checker
