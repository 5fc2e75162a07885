#include "tests/differential/harness/setups.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tests/differential/harness/generator/random.h"
#include "tests/differential/harness/tree/printer.h"

namespace harness {
namespace {

using trawl::checker::EngineChoice;
using trawl::model::TimeChoice;

bool contains(const Node& node, std::initializer_list<Op> ops) {
  return std::ranges::count(ops, node.op) > 0 ||
         std::ranges::any_of(node.children, [&](const Node& child) { return contains(child, ops); });
}

/// Each mix of symmetry and `keep_going` runs on the interpreter. Compiling takes longer than all of
/// those, so one mix is repeated in native code, and another on the automatic engine, both with `--por
/// always`.
void add_explicit_setups(std::vector<Setup>& setups, Setup setup, Random& random) {
  std::vector<Setup> mixes;
  for (const bool keep_going : {true, false}) {
    for (const bool symmetry : {false, true}) {
      setup.keep_going = keep_going;
      setup.symmetry = symmetry;
      mixes.push_back(setup);
    }
  }
  setups.insert(setups.end(), mixes.begin(), mixes.end());
  for (const EngineChoice engine : {EngineChoice::Native, EngineChoice::Automatic}) {
    Setup again = mixes[random.below(random.percent(75) ? 2 : 4)];
    again.reducing = trawl::checker::Reducing::Always;
    again.engine = engine;
    again.threads = random.pick({1U, 2U, 4U});
    setups.push_back(again);
  }
}

void add_constraint_setups(std::vector<Setup>& setups, bool has_symbols, Random& random) {
  Setup setup{.symmetry = random.percent(50), .regions = has_symbols, .time = TimeChoice::Constraints};
  setups.push_back(setup);
  if (random.percent(30)) {
    setup.engine = random.pick({EngineChoice::Native, EngineChoice::Automatic});
    setup.threads = 2;
    setups.push_back(setup);
  }
  setups.push_back(
      {.symmetry = !setup.symmetry, .keep_going = random.percent(50), .time = TimeChoice::Constraints});
}

}  // namespace

std::string Setup::question() const {
  constexpr std::array times{"automatic", "ticks", "constraints"};
  return fmt::format("symmetry={} keep_going={} regions={} time={} values={}", symmetry, keep_going, regions,
                     times.at(static_cast<std::size_t>(time)), assignment ? "fixed" : "open");
}

std::string Setup::name() const {
  constexpr std::array engines{"auto", "native", "interpreter"};
  return fmt::format("{} engine={} threads={}", question(), engines.at(static_cast<std::size_t>(engine)),
                     threads);
}

bool uses(const Model& model, std::initializer_list<Op> ops) {
  const auto in_code = [&](const auto& owner) { return contains(owner.code.body, ops); };
  return contains(model.init.body, ops) || std::ranges::any_of(model.functions, in_code) ||
         std::ranges::any_of(model.actions, in_code);
}

std::vector<Setup> setups_for(const Model& model, std::size_t assignment_count, std::uint64_t seed) {
  Random random(seed);
  std::vector<Setup> setups;
  if (model.symbols.empty() && !uses(model, {Op::Start, Op::Sleep})) {
    add_explicit_setups(setups, {}, random);
    return setups;
  }
  add_explicit_setups(setups, {.time = TimeChoice::Ticks, .assignment = random.below(assignment_count)},
                      random);
  add_constraint_setups(setups, !model.symbols.empty(), random);
  if (!model.symbols.empty()) {
    setups.push_back({.symmetry = true,
                      .time = random.pick({TimeChoice::Constraints, TimeChoice::Automatic}),
                      .assignment = random.below(assignment_count)});
  }
  return setups;
}

trawl::verify::CheckRequest request_for(const Setup& setup, const Model& model, const std::string& text,
                                        const std::vector<naive::Answer>& answers) {
  trawl::verify::CheckRequest request{.source = trawl::make_source("random.trawl", text),
                                      .settings = {.variant = chosen_variant},
                                      .time = setup.time};
  if (model.fault_total.layers.contains(Layer::CommandLine)) {
    request.settings.faults = model.fault_total.value();
  }
  for (const auto& [name, setting] : settings_of(model)) {
    if (setting.layers.contains(Layer::CommandLine)) {
      request.settings.definitions.push_back({name, std::to_string(setting.value())});
    }
  }
  request.search.engine = setup.engine;
  request.search.threads = setup.threads;
  request.search.symmetry = setup.symmetry;
  request.search.reducing = setup.reducing;
  request.search.keep_going = setup.keep_going;
  request.search.regions = setup.regions;
  // One mix looks for cycles only at the end, and the others from their first few states on.
  request.search.early_cycles_from =
      setup.keep_going && !setup.symmetry ? std::nullopt : std::optional<std::uint64_t>(4);
  // Far more than a generated model has, so that a search which runs away still ends.
  request.search.limits.states = 200'000;
  if (setup.assignment) {
    const naive::Values& values = answers[*setup.assignment].graph.world.symbols;
    for (std::size_t i = 0; i < values.size(); ++i) {
      request.settings.definitions.push_back({symbol_name(i), std::to_string(values[i].number)});
    }
  }
  return request;
}

}  // namespace harness
