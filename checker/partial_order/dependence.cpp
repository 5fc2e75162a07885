// The tables over-approximate: two cases count as independent only if their footprints prove it.
#include "checker/partial_order/dependence.h"

#include <algorithm>
#include <map>
#include <utility>

namespace trawl::checker::partial_order {
namespace {

using ir::PropertyKind;

/// A property with more bindings is surveyed once, for all of them.
constexpr std::size_t most_bindings_apart = 64;

std::vector<Footprint> survey_bindings(const ir::Property& property, Surveyor& surveyor) {
  const ir::Parameters& parameters = property.parameters;
  std::vector<Footprint> footprints;
  std::vector<Values> arguments;
  if (parameters.binding_count() > most_bindings_apart) {
    for (const ir::Type* type : parameters.types) {
      arguments.push_back({type->lo, type->hi});
    }
    footprints.push_back(surveyor.of_property(property.condition, arguments));
    return footprints;
  }
  for (std::size_t number = 0; number < parameters.binding_count(); ++number) {
    arguments.clear();
    for (const std::int64_t argument : parameters.binding(number)) {
      arguments.push_back(Values::only(argument));
    }
    footprints.push_back(surveyor.of_property(property.condition, arguments));
  }
  return footprints;
}

/// What the case's tests say of a field before its step.
Values codes_before(const InstanceCase& each, const BitRange& field) {
  const auto test = std::ranges::find(each.tests, field, &Test::field);
  return test == each.tests.end() ? Values{} : Values::only(test->code);
}

template <typename Predicate>
bool may_store(const InstanceCase& each, const BitRange& field, Predicate accepts) {
  return each.footprint.writes.count_in(field.offset, field.width) != 0 &&
         std::ranges::any_of(each.footprint.stores, [&](const Store& store) {
           return store.field.overlaps(field) && accepts(store.codes_in(field));
         });
}

bool may_flip(const InstanceCase& each, const Probe& probe) {
  return may_store(each, probe.field, [&](const Values& codes) {
    return !either(probe.truth_for(codes_before(each, probe.field)), probe.truth_for(codes)).is_single();
  });
}

class DependenceBuilder {
 public:
  DependenceBuilder(const ir::Program& program, Surveyor& surveyor, Dependence& tables)
      : program_(program),
        surveyor_(surveyor),
        tables_(tables),
        cases_(tables.cases),
        no_cases_(cases_.size()) {}

  void run() {
    tables_.relations.resize(cases_.size());
    for (const ir::Property& property : program_.properties) {
      add_property(property);
    }
    let_clock_read_urgency();
    index_bits();
    for (std::size_t number = 0; number < cases_.size(); ++number) {
      relate(number);
    }
    for (std::size_t instance = 0; instance <= program_.instances.size(); ++instance) {
      const auto first = std::ranges::lower_bound(cases_, instance, {}, &InstanceCase::instance);
      tables_.first_case.push_back(static_cast<std::size_t>(first - cases_.begin()));
    }
  }

 private:
  /// A `final` property needs nothing here, since every quiescent state is kept.
  void add_property(const ir::Property& property) {
    if (property.kind == PropertyKind::Final) {
      return;
    }
    for (const Footprint& seen : survey_bindings(property, surveyor_)) {
      if (property.kind == PropertyKind::Step) {
        add_step_property(seen);
      } else {
        add_observer(seen);
      }
    }
  }

  /// A step that writes a part of what the property sees is judged on all of it, and so reads all of it.
  void add_step_property(const Footprint& seen) {
    BitSet bits = seen.reads;
    for (const Probe& probe : seen.probes) {
      bits.add_range(probe.field.offset, probe.field.width);
    }
    for (InstanceCase& each : cases_) {
      if (each.footprint.writes.meets(bits)) {
        each.footprint.reads.add_all(bits);
      }
    }
  }

  void add_observer(const Footprint& seen) {
    Dependence::Observer observer{seen.reads, {seen.probes.begin(), seen.probes.end()}, no_cases_};
    for (std::size_t number = 0; number < cases_.size(); ++number) {
      const InstanceCase& each = cases_[number];
      surveyor_.charge(program_.state_words() + observer.probes.size());
      if (each.footprint.writes.meets(observer.reads) ||
          std::ranges::any_of(observer.probes, [&](const Probe& probe) { return may_flip(each, probe); })) {
        observer.visible.add(number);
        tables_.relations[number].observers.push_back(tables_.observers.size());
      }
    }
    tables_.observers.push_back(std::move(observer));
  }

  /// Time passes only while no urgent instance is ready.
  void let_clock_read_urgency() {
    if (cases_.empty() || program_.action_of(cases_.back().instance).role != ir::ActionRole::Clock) {
      return;
    }
    for (const InstanceCase& each : cases_) {
      if (program_.action_of(each.instance).is_urgent) {
        cases_.back().footprint.reads.add_all(all_bits(each));
      }
    }
  }

  [[nodiscard]] BitSet tested_bits(const InstanceCase& each) const {
    BitSet bits(program_.state_bits);
    for (const Test& test : each.tests) {
      bits.add_range(test.field.offset, test.field.width);
    }
    return bits;
  }

  [[nodiscard]] BitSet all_bits(const InstanceCase& each) const {
    BitSet bits = tested_bits(each);
    bits.add_all(each.footprint.reads);
    bits.add_all(each.footprint.writes);
    return bits;
  }

  void index_bits() {
    tables_.readers.assign(program_.state_bits, no_cases_);
    writers_.assign(program_.state_bits, no_cases_);
    for (std::size_t number = 0; number < cases_.size(); ++number) {
      const InstanceCase& each = cases_[number];
      const auto note_reader = [&](std::size_t bit) { tables_.readers[bit].add(number); };
      tested_bits(each).for_each(note_reader);
      each.footprint.reads.for_each(note_reader);
      each.footprint.writes.for_each([&](std::size_t bit) { writers_[bit].add(number); });
    }
  }

  [[nodiscard]] BitSet writers_of(const BitSet& bits) {
    BitSet found = no_cases_;
    bits.for_each([&](std::size_t bit) {
      surveyor_.charge(1 + found.words().size() / 32);
      found.add_all(writers_[bit]);
    });
    return found;
  }

  void relate(std::size_t number) {
    const InstanceCase& each = cases_[number];
    Dependence::Relations& relations = tables_.relations[number];
    relations.excluded = no_cases_;
    for (const Test& test : each.tests) {
      const std::size_t field = place_of(test.field);
      relations.tested_fields.push_back(field);
      relations.excluded.add_all(contradicting_[field][static_cast<std::size_t>(test.code)]);
    }
    relations.bits = all_bits(each);
    const BitSet tested = tested_bits(each);
    const auto wakers = [&](BitSet bits) {
      bits.remove_all(tested);
      return writers_of(bits);
    };
    relations.wakers = wakers(relations.bits);
    relations.guard_wakers = wakers(each.footprint.guard_reads);
    relations.rivals = writers_of(tested);
    relations.rivals.add_all(relations.wakers);
    relations.rivals.remove_all(relations.excluded);
  }

  std::size_t place_of(const BitRange& field) {
    const auto [entry, is_new] = fields_.try_emplace(field, fields_.size());
    if (is_new) {
      tabulate(field);
    }
    return entry->second;
  }

  void tabulate(const BitRange& field) {
    const auto count = static_cast<std::size_t>(surveyor_.codes_of(field).hi + 1);
    surveyor_.charge(count * cases_.size() / 4);
    auto& movers = tables_.movers.emplace_back(count, Dependence::Movers{no_cases_, no_cases_});
    auto& contradicting = contradicting_.emplace_back(count, no_cases_);
    for (std::size_t number = 0; number < cases_.size(); ++number) {
      const InstanceCase& each = cases_[number];
      const Values before = codes_before(each, field);
      if (!before.is_single() && each.footprint.writes.count_in(field.offset, field.width) == 0) {
        continue;
      }
      for (std::size_t code = 0; code < count; ++code) {
        const Values exactly = Values::only(static_cast<std::int64_t>(code));
        if (!before.may_be(exactly.lo)) {
          contradicting[code].add(number);
        } else if (may_store(each, field, [&](const Values& codes) { return codes != exactly; })) {
          movers[code].from.add(number);
        }
        if (before != exactly &&
            may_store(each, field, [&](const Values& codes) { return codes.may_be(exactly.lo); })) {
          movers[code].to.add(number);
        }
      }
    }
  }

  const ir::Program& program_;
  Surveyor& surveyor_;
  Dependence& tables_;
  std::vector<InstanceCase>& cases_;
  BitSet no_cases_;
  /// For each bit of the state.
  std::vector<BitSet> writers_;
  std::map<BitRange, std::size_t> fields_;
  /// By field and code, the cases that test it for another.
  std::vector<std::vector<BitSet>> contradicting_;
};

}  // namespace

Dependence::Dependence(const ir::Program& program, const std::atomic<bool>& stop) {
  Surveyor surveyor(program, stop);
  cases = split_into_cases(program, surveyor);
  DependenceBuilder(program, surveyor, *this).run();
  for (InstanceCase& each : cases) {
    each.footprint.stores.clear();
  }
}

}  // namespace trawl::checker::partial_order
