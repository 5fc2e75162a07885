// The reader trusts nothing: the checksum is verified first, and then every size and index.
#include "checker/checkpoint/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>

namespace trawl::checker {
namespace {

constexpr std::uint64_t format_version = 2;
constexpr std::uint64_t first_compressed_version = 2;
constexpr std::uint64_t most_state_bits = std::uint64_t{1} << 32;

void write_violation(ByteWriter& writer, const std::optional<ViolationSite>& violation) {
  writer.number(violation ? 1 : 0);
  if (violation) {
    writer.number(violation->depth);
    writer.numbers(violation->state);
    writer.number(violation->instance ? std::uint64_t{*violation->instance} + 1 : 0);
    writer.numbers(violation->successor);
    writer.number(violation->binding);
  }
}

std::optional<ViolationSite> read_violation(ByteReader& reader) {
  if (reader.number() == 0) {
    return std::nullopt;
  }
  ViolationSite violation;
  violation.depth = reader.number();
  violation.state = reader.numbers();
  if (const std::uint64_t instance = reader.number(); instance != 0) {
    require_intact(instance <= std::numeric_limits<ir::InstanceId>::max(), "it names no action");
    violation.instance = static_cast<ir::InstanceId>(instance - 1);
  }
  violation.successor = reader.numbers();
  violation.binding = reader.number();
  return violation;
}

/// Returns what lies between the magic and the checksum.
std::string_view verified_body(std::string_view bytes) {
  if (!bytes.starts_with(checkpoint_magic)) {
    throw BadBytes(bytes.empty() ? "it is empty" : "it is not a checkpoint, or its start is damaged");
  }
  ByteReader reader(bytes.substr(checkpoint_magic.size()));
  const std::uint64_t version = reader.number();
  if (version > format_version) {
    throw BadBytes(
        fmt::format("it is from a newer Trawl, or damaged: its format is {}, and the newest known is {}",
                    version, format_version));
  }
  require_intact(version != 0, "it has no format version");
  require_intact(reader.rest().size() >= number_bytes, "it ends too soon");
  const std::size_t covered = bytes.size() - number_bytes;
  require_intact(checksum(bytes.substr(0, covered)) == ByteReader(bytes.substr(covered)).number(),
                 "its checksum is wrong");
  return bytes.substr(0, covered).substr(checkpoint_magic.size());
}

bool levels_are_in_order(const CheckpointHeader& header) {
  const std::vector<std::uint64_t>& ends = header.level_ends;
  const Position& position = header.position;
  if (ends.empty()) {
    return position.expanded == 0 && position.stored == 0;
  }
  const std::uint64_t last_begin = ends.size() == 1 ? 0 : ends[ends.size() - 2];
  return ends.front() != 0 && std::ranges::adjacent_find(ends, std::greater_equal()) == ends.end() &&
         last_begin <= position.expanded && position.expanded <= ends.back() &&
         ends.back() <= position.stored;
}

bool fits(const std::optional<ViolationSite>& violation, std::size_t bindings, std::size_t levels,
          const ir::Program& program) {
  if (!violation) {
    return true;
  }
  const std::size_t words = program.state_words();
  return violation->depth < levels && violation->binding < bindings && violation->state.size() == words &&
         (violation->successor.empty() || violation->successor.size() == words) &&
         (!violation->instance || *violation->instance < program.instances.size());
}

bool fits(const Position& position, const ir::Program& program) {
  const Tally& seen = position.tally;
  const Tally blank(program);
  if (seen.actions_ran.size() != program.actions.size() ||
      seen.premises_held.size() != program.premises.size() || seen.cuts.size() != blank.cuts.size() ||
      seen.violations.size() != blank.violations.size()) {
    return false;
  }
  for (std::size_t index = 0; index < program.properties.size(); ++index) {
    const std::size_t bindings = program.properties[index].parameters.binding_count();
    if (seen.witnessed[index].size() != blank.witnessed[index].size() ||
        !fits(seen.violations[index], bindings, position.levels, program)) {
      return false;
    }
  }
  return fits(seen.error, 1, position.levels, program);
}

}  // namespace

std::string header_bytes(const CheckpointHeader& header) {
  ByteWriter writer;
  writer.number(format_version);
  writer.number(header.origin.sources);
  writer.text(header.origin.settings);
  writer.number(header.code_fingerprint);
  writer.number(header.step_fingerprint);
  writer.number(header.state_bits);
  writer.numbers(header.level_ends);
  writer.number(header.position.expanded);
  writer.number(header.position.stored);
  write_tally(writer, header.position.tally);
  return std::string(checkpoint_magic) + writer.bytes();
}

Checkpoint read_checkpoint(std::string_view bytes) {
  ByteReader reader(verified_body(bytes));
  const std::uint64_t version = reader.number();
  Checkpoint checkpoint;
  CheckpointHeader& header = checkpoint.header;
  header.origin.sources = reader.number();
  header.origin.settings = reader.text();
  header.code_fingerprint = reader.number();
  header.step_fingerprint = reader.number();
  header.state_bits = reader.number();
  header.level_ends = reader.numbers();
  header.position.levels = header.level_ends.size();
  header.position.expanded = reader.number();
  header.position.stored = reader.number();
  header.position.tally = read_tally(reader);
  checkpoint.checksum = ByteReader(bytes.substr(bytes.size() - number_bytes)).number();

  require_intact(header.state_bits <= most_state_bits, "its states are too wide");
  require_intact(levels_are_in_order(header), "its levels are out of order");
  checkpoint.states = SavedStates(reader.rest(), version >= first_compressed_version, header.state_bits,
                                  header.position.stored);
  return checkpoint;
}

void require_fit(const CheckpointHeader& header, const ir::Program& program) {
  require_intact(header.state_bits == program.state_bits && fits(header.position, program),
                 "its contents do not suit the model");
}

void write_tally(ByteWriter& writer, const Tally& tally) {
  writer.number(tally.violations.size());
  for (std::size_t property = 0; property < tally.violations.size(); ++property) {
    write_violation(writer, tally.violations[property]);
    writer.flags(tally.witnessed[property]);
  }
  write_violation(writer, tally.error);
  writer.numbers(tally.cuts);
  writer.flags(tally.actions_ran);
  writer.flags(tally.premises_held);
}

Tally read_tally(ByteReader& reader) {
  Tally tally;
  for (std::size_t left = reader.length(2 * number_bytes); left != 0; --left) {
    tally.violations.push_back(read_violation(reader));
    tally.witnessed.push_back(reader.flags());
  }
  tally.error = read_violation(reader);
  tally.cuts = reader.numbers();
  tally.actions_ran = reader.flags();
  tally.premises_held = reader.flags();
  return tally;
}

}  // namespace trawl::checker
