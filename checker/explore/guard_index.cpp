#include "checker/explore/guard_index.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace trawl::checker {
namespace {

constexpr std::size_t least_table_entries = 4;
/// About how many compiled guards take as long as one look-up, or as calling one candidate.
constexpr double guards_for_each_item = 8;

double share_of_values(const FieldRange& range) {
  return std::ldexp(static_cast<double>(range.hi - range.lo + 1), -static_cast<int>(range.width));
}

}  // namespace

GuardIndex::GuardIndex(const ir::Program& program) : always_(model::words_for(program.instances.size())) {
  for (ir::InstanceId instance = 0; instance < program.instances.size(); ++instance) {
    if (program.action_of(instance).role != ir::ActionRole::Clock) {
      for (GuardCase& ranges : guard_cases(program, instance)) {
        add(instance, std::move(ranges));
      }
    }
  }
  group_by_field();

  auto items = static_cast<double>(model::count_ones(always_.data(), 0, program.instances.size()) +
                                   tables_.size() + loose_.size());
  for (const std::vector<Entry>& table : tables_) {
    items += static_cast<double>(table.size()) * share_of_values(table.front().key);
  }
  is_selective_ = items * guards_for_each_item <= static_cast<double>(program.instances.size());
}

void GuardIndex::add(ir::InstanceId instance, GuardCase ranges) {
  if (ranges.empty()) {
    model::write_bits(always_.data(), instance, 1, 1);
    return;
  }
  std::iter_swap(ranges.begin(), std::ranges::min_element(ranges, {}, share_of_values));
  if (const FieldRange& key = ranges.front(); key.lo <= key.hi) {
    loose_.push_back({key, static_cast<std::uint32_t>(ranges_.size()),
                      static_cast<std::uint32_t>(ranges.size() - 1), instance});
    ranges_.insert(ranges_.end(), ranges.begin() + 1, ranges.end());
  }
}

void GuardIndex::group_by_field() {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Entry>> by_field;
  for (const Entry& entry : std::exchange(loose_, {})) {
    (entry.key.lo == entry.key.hi ? by_field[{entry.key.offset, entry.key.width}] : loose_).push_back(entry);
  }
  for (auto& [field, entries] : by_field) {
    if (entries.size() < least_table_entries) {
      loose_.insert(loose_.end(), entries.begin(), entries.end());
    } else {
      std::ranges::sort(entries, {}, [](const Entry& entry) { return entry.key.lo; });
      tables_.push_back(std::move(entries));
    }
  }
}

inline void GuardIndex::consider(const Entry& entry, const ir::Word* state, ir::Bits& candidates) const {
  const FieldRange* const others = ranges_.data() + entry.first_range;
  for (std::uint32_t index = 0; index < entry.range_count; ++index) {
    if (!others[index].holds_in(state)) {
      return;
    }
  }
  model::write_bits(candidates.data(), entry.instance, 1, 1);
}

void GuardIndex::find(const ir::Word* state, ir::Bits& candidates) const {
  candidates = always_;
  for (const std::vector<Entry>& table : tables_) {
    const FieldRange& field = table.front().key;
    const auto value = static_cast<std::int64_t>(model::read_bits(state, field.offset, field.width));
    auto entry = std::ranges::lower_bound(table, value, {}, [](const Entry& each) { return each.key.lo; });
    for (; entry != table.end() && entry->key.lo == value; ++entry) {
      consider(*entry, state, candidates);
    }
  }
  for (const Entry& entry : loose_) {
    if (entry.key.holds_in(state)) {
      consider(entry, state, candidates);
    }
  }
}

}  // namespace trawl::checker
