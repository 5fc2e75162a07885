#include "checker/partial_order/cases.h"

#include <deque>
#include <utility>

namespace trawl::checker::partial_order {
namespace {

// The tables of dependence grow with the square of the cases, and with the cases times the bits of a state.
constexpr std::size_t most_cases = 8192;
constexpr std::size_t most_table_bits = std::size_t{1} << 27;

// Past any of these, no more cases are split.
constexpr std::size_t enough_cases = 2048;
constexpr std::uint64_t enough_work = 20'000'000;

BitSet touched(const Footprint& footprint) {
  BitSet bits = footprint.reads;
  bits.add_all(footprint.writes);
  return bits;
}

class CaseSplitter {
 public:
  CaseSplitter(const ir::Program& program, Surveyor& surveyor)
      : program_(program),
        surveyor_(surveyor),
        room_(std::min(most_cases, most_table_bits / std::max<std::size_t>(program.state_bits, 1))) {}

  std::vector<InstanceCase> run() {
    for (ir::InstanceId instance = 0; instance < program_.instances.size(); ++instance) {
      add_first_cases(instance);
      if (open_.size() > room_) {
        throw TooCostly();
      }
    }
    // Breadth first, so that every instance has its turn before the work runs out.
    const std::uint64_t last_work = surveyor_.work() + enough_work;
    std::vector<InstanceCase> finished;
    while (!open_.empty()) {
      const bool has_room = finished.size() + open_.size() < std::min(enough_cases, room_);
      InstanceCase whole = std::move(open_.front());
      open_.pop_front();
      if (!has_room || surveyor_.work() > last_work || !try_to_split(whole)) {
        finished.push_back(std::move(whole));
      }
    }
    std::ranges::stable_sort(finished, {}, &InstanceCase::instance);
    return finished;
  }

 private:
  void add_first_cases(ir::InstanceId instance) {
    const ir::Action& action = program_.action_of(instance);
    if (action.pause_bits == 0) {
      keep({{instance, {}, surveyor_.of_instance(instance, {})}});
      return;
    }
    const std::size_t frame = action.frame_offset + (instance - action.first_instance) * action.frame_bits;
    keep(split(instance, {}, {frame, action.pause_bits}));
  }

  std::vector<InstanceCase> split(ir::InstanceId instance, std::vector<Test> tests, const BitRange& field) {
    std::vector<InstanceCase> parts;
    tests.push_back({field});
    for (std::int64_t code = 0; code <= surveyor_.codes_of(field).hi; ++code) {
      tests.back().code = code;
      parts.push_back({instance, tests, surveyor_.of_instance(instance, tests)});
    }
    return parts;
  }

  /// Splits on the first field whose code rules something out.
  bool try_to_split(const InstanceCase& whole) {
    if (whole.tests.size() == Surveyor::most_tests ||
        program_.action_of(whole.instance).role == ir::ActionRole::Clock) {
      return false;
    }
    for (const BitRange& field : whole.footprint.deciding) {
      std::vector<InstanceCase> parts = split(whole.instance, whole.tests, field);
      const auto is_smaller = [&](const InstanceCase& part) {
        return !part.footprint.has_outcome || part.footprint.writes != whole.footprint.writes ||
               touched(part.footprint) != touched(whole.footprint);
      };
      if (std::ranges::any_of(parts, is_smaller)) {
        keep(std::move(parts));
        return true;
      }
    }
    return false;
  }

  void keep(std::vector<InstanceCase> cases) {
    for (InstanceCase& each : cases) {
      if (each.footprint.has_outcome) {
        open_.push_back(std::move(each));
      }
    }
  }

  const ir::Program& program_;
  Surveyor& surveyor_;
  std::size_t room_;
  std::deque<InstanceCase> open_;
};

}  // namespace

std::vector<InstanceCase> split_into_cases(const ir::Program& program, Surveyor& surveyor) {
  return CaseSplitter(program, surveyor).run();
}

}  // namespace trawl::checker::partial_order
