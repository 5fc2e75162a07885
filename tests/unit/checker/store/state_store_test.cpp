#include "checker/store/state_store.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <iterator>
#include <new>
#include <random>
#include <set>
#include <thread>
#include <unordered_map>
#include <vector>

#include "checker/store/state_numbers.h"

namespace trawl::checker {
namespace {

using model::Bits;

constexpr std::uint64_t ample = std::uint64_t{1} << 30;

/// A walk from the state of all zeros that flips one of the lowest `varying_bits` at a time, and often turns
/// back.
std::vector<Bits> random_walk(std::size_t bits, std::size_t varying_bits, std::size_t length) {
  std::mt19937_64 random(bits);
  std::vector<Bits> states{Bits(model::words_for(bits))};
  while (states.size() < length) {
    Bits state = states[states.size() - 1 - random() % std::min<std::size_t>(states.size(), 4)];
    const std::size_t bit = random() % varying_bits;
    model::write_bits(state.data(), bit, 1, 1 - model::read_bits(state.data(), bit, 1));
    states.push_back(state);
  }
  return states;
}

void add_all(StateStore& store, const std::vector<Bits>& states) {
  StateCodec codec(store.nodes());
  StoreWriter writer(store);
  for (const Bits& state : states) {
    if (FlatWriter* const flat = writer.flat()) {
      flat->add(state.data());
      continue;
    }
    const StateKey key = codec.encode(state.data());
    writer.add(key);
    codec.decode(key);
  }
  writer.flush();
}

std::vector<Bits> contents_of(StateStore& store, std::size_t bits) {
  StateCodec codec(store.nodes());
  std::vector<Bits> states;
  for (std::uint64_t number = 0; number < store.size(); ++number) {
    const model::Word* state = codec.decode(store.key(number));
    states.emplace_back(state, state + model::words_for(bits));
  }
  return states;
}

void check_added_once(std::size_t bits, StoreLayout layout, std::size_t count) {
  CAPTURE(bits);
  const std::vector<Bits> states = random_walk(bits, bits, count);
  MemoryBudget budget(ample);
  StateStore store(bits, budget, layout);
  {
    const std::jthread first([&] { add_all(store, states); });
    const std::jthread second([&] { add_all(store, states); });
    add_all(store, states);
  }
  const std::set<Bits> expected(states.begin(), states.end());
  const std::vector<Bits> stored = contents_of(store, bits);
  CHECK(stored.size() == expected.size());
  CHECK(std::set<Bits>(stored.begin(), stored.end()) == expected);
}

TEST_CASE("threads that add the same states while the store grows leave each in it once") {
  for (const std::size_t bits : {20, 64, 65, 96, 129, 700, 4200}) {
    check_added_once(bits, StoreLayout::Tree, 8000);
  }
  for (const std::size_t bits : {65, 128, 129, 297}) {
    check_added_once(bits, StoreLayout::Flat, 20'000);
  }
}

TEST_CASE("a flat store tells apart states that have one tag") {
  MemoryBudget budget(ample);
  const FlatTable table(2, budget);
  for (const std::size_t varying : {0, 1}) {
    std::mt19937_64 random(varying);
    std::unordered_map<model::Word, Bits> by_tag;
    Bits one(2);
    do {
      one[varying] = random();
    } while (by_tag.try_emplace(table.tag_of(one.data()), one).second);
    const Bits other = by_tag.at(table.tag_of(one.data()));
    REQUIRE(one != other);

    StateStore together(128, budget, StoreLayout::Flat);
    add_all(together, {one, other, one, other});
    CHECK(contents_of(together, 128) == std::vector{one, other});

    StateStore in_turn(128, budget, StoreLayout::Flat);
    StateCodec codec(in_turn.nodes());
    add_all(in_turn, {one});
    CHECK(codec.encode(other.data()) == FlatTable::absent);
    add_all(in_turn, {other});
    CHECK(codec.encode(one.data()) == 0);
    CHECK(codec.encode(other.data()) == 1);
  }
}

TEST_CASE("a flat store that runs out of memory keeps what it had, and leaves no writer waiting") {
  const std::vector<Bits> states = random_walk(2000, 2000, 9000);
  // Enough for the index to grow, but not for a second segment of states.
  MemoryBudget budget(2'000'000);
  {
    StateStore store(2000, budget, StoreLayout::Flat);
    CHECK_THROWS_AS(add_all(store, states), std::bad_alloc);
    CHECK_THROWS_AS(add_all(store, states), std::bad_alloc);
    const std::vector<Bits> stored = contents_of(store, 2000);
    const std::set<Bits> distinct(stored.begin(), stored.end());
    CHECK(stored.size() > 3000);
    CHECK(distinct.size() == stored.size());
    CHECK(std::ranges::includes(std::set<Bits>(states.begin(), states.end()), distinct));
  }
  CHECK(budget.used() == 0);
}

TEST_CASE("a state has one key, alone or in a batch, whatever was decoded last") {
  const std::vector<Bits> states = random_walk(333, 333, 100);
  MemoryBudget budget(ample);
  StateStore store(333, budget);
  StateCodec codec(store.nodes());
  std::vector<const model::Word*> batch;
  batch.reserve(states.size());
  for (const Bits& state : states) {
    batch.push_back(state.data());
  }
  std::vector<StateKey> keys(states.size());
  codec.encode(batch, keys.data());
  for (std::size_t index = 0; index < states.size(); ++index) {
    codec.decode(keys[index / 2]);
    CHECK(codec.encode(batch[index]) == keys[index]);
  }
}

TEST_CASE("queued states keep their keys while others are decoded") {
  const std::vector<Bits> states = random_walk(333, 333, 200);
  MemoryBudget budget(ample);
  StateStore store(333, budget);
  StateCodec plain(store.nodes());
  StateCodec codec(store.nodes());
  std::vector<StateKey> expected;
  std::vector<StateKey> keys;
  for (const Bits& state : states) {
    expected.push_back(plain.encode(state.data()));
    codec.decode(expected[expected.size() / 2]);
    if (codec.enqueue(state.data()) || expected.size() == states.size()) {
      std::ranges::copy(codec.encode_queue(), std::back_inserter(keys));
    }
  }
  CHECK(keys == expected);
}

TEST_CASE("a table that threads move in several parts loses no entry") {
  constexpr model::Word count = 1'800'000;
  constexpr model::Word batch = 1000;
  MemoryBudget budget(ample);
  SlotTable table(budget, model::word_bits, Thrift::Memory);
  std::atomic<model::Word> added = 0;
  const auto add_from = [&](model::Word start) {
    SlotTable::Handle handle(table);
    for (model::Word first = start; first < count; first += 2 * batch) {
      const SlotTable::Visit visit(handle, batch);
      std::size_t fresh = 0;
      for (model::Word number = first + 1; number <= first + batch; ++number) {
        fresh += visit.slots().insert(scramble(number)) ? 1 : 0;
      }
      visit.count_added(fresh);
      added += fresh;
    }
  };
  for (int round = 0; round < 2; ++round) {
    {
      const std::jthread other(add_from, batch);
      add_from(0);
    }
    CHECK(added == count);
  }
}

TEST_CASE("reshaping keeps every state and its number, and shares more") {
  const std::size_t bits = 4096;
  MemoryBudget budget(ample);
  StateStore store(bits, budget);
  add_all(store, random_walk(bits, 128, 5000));
  const std::vector<Bits> before = contents_of(store, bits);
  const std::uint64_t nodes_before = store.nodes().size();

  store.reshape(std::atomic<bool>(true));
  CHECK(store.nodes().size() == nodes_before);
  store.reshape(std::atomic<bool>(false));
  CHECK(store.nodes().size() < nodes_before);
  CHECK(!store.is_flat());
  CHECK(contents_of(store, bits) == before);
  add_all(store, before);
  CHECK(store.size() == before.size());
}

TEST_CASE("states that share little are made flat, and keep their numbers") {
  const std::size_t bits = 297;
  MemoryBudget budget(ample);
  StateStore store(bits, budget);
  add_all(store, random_walk(bits, bits, 5000));
  const std::vector<Bits> before = contents_of(store, bits);

  store.reshape(std::atomic<bool>(true));
  CHECK(!store.is_flat());
  store.reshape(std::atomic<bool>(false));
  REQUIRE(store.is_flat());
  CHECK(contents_of(store, bits) == before);
  add_all(store, before);
  CHECK(store.size() == before.size());

  StateNumbers numbers(store, budget);
  numbers.learn(0, store.size());
  StateCodec codec(store.nodes());
  std::vector<const model::Word*> batch;
  std::ranges::transform(before, std::back_inserter(batch), [](const Bits& state) { return state.data(); });
  std::vector<StateKey> keys(batch.size());
  codec.encode(batch, keys.data());
  for (std::size_t number = 0; number < keys.size(); ++number) {
    REQUIRE(numbers.number_of(keys[number]) == number);
  }
  const Bits stranger(model::words_for(bits), 0xffff);
  CHECK(numbers.number_of(codec.encode(stranger.data())) == StateNumbers::absent);
}

TEST_CASE("numbers lead back from keys") {
  MemoryBudget budget(ample);
  StateStore store(40, budget);
  add_all(store, random_walk(40, 39, 5000));
  StateNumbers numbers(store, budget);
  numbers.learn(0, store.size());
  for (std::uint64_t number = 0; number < store.size(); ++number) {
    REQUIRE(numbers.number_of(store.key(number)) == number);
  }
  CHECK(numbers.number_of(StateKey{1} << 39) == StateNumbers::absent);
}

TEST_CASE("a store stays within its budget, and gives it all back") {
  MemoryBudget budget(200'000);
  {
    StateStore store(64, budget);
    CHECK_THROWS_AS(add_all(store, random_walk(64, 64, 20'000)), std::bad_alloc);
    CHECK(budget.used() <= budget.limit());
  }
  CHECK(budget.used() == 0);
}

TEST_CASE("a reshaping that would share less loses nothing") {
  // Every fourth state is sampled, and those suggest a tree that is bad for all the others.
  std::vector<Bits> states;
  for (model::Word number = 0; number < 32'768; ++number) {
    const model::Word low = 1 + number % 256;
    const model::Word high = 1 + number / 256;
    states.push_back(number % 4 == 0 ? Bits{low | high << 32U, 0} : Bits{low << 32U, high});
  }
  MemoryBudget budget(ample);
  StateStore store(128, budget, StoreLayout::Tree);
  add_all(store, states);
  const std::vector<Bits> before = contents_of(store, 128);
  REQUIRE(before.size() == states.size());

  store.reshape(std::atomic<bool>(false));
  CHECK((contents_of(store, 128) == before));
}

}  // namespace
}  // namespace trawl::checker
