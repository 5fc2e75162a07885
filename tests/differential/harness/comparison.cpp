#include "tests/differential/harness/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <exception>
#include <map>
#include <span>

#include "support/diagnostic.h"
#include "tests/differential/harness/generator/random.h"
#include "tests/differential/harness/naive/traps.h"
#include "tests/differential/harness/regions.h"
#include "tests/differential/harness/setups.h"
#include "tests/differential/harness/tree/printer.h"

namespace harness {
namespace {

using naive::Answer;
using naive::Verdict;
using trawl::counterexamples::Trace;
using trawl::verify::CheckReport;
using trawl::verify::PropertyReport;

Verdict translate(trawl::verify::Verdict verdict) {
  if (verdict == trawl::verify::Verdict::Unknown) {
    return Verdict::Unknown;
  }
  return verdict == trawl::verify::Verdict::Holds ? Verdict::Holds : Verdict::Violated;
}

const char* word(Verdict verdict) {
  return std::array{"holds", "unknown", "violated"}.at(static_cast<std::size_t>(verdict));
}

std::string spell(const Trace& trace) {
  std::string text;
  for (const auto& [name, value] : trace.values) {
    text += fmt::format(" {}={}", name, value);
  }
  for (const auto& [name, value] : trace.initial) {
    text += fmt::format(" {}={}", name, value);
  }
  for (const trawl::counterexamples::Step& step : trace.steps) {
    text += fmt::format("; {} {}", step.instance, step.units);
    for (const trawl::counterexamples::Change& change : step.changes) {
      text += fmt::format(" {}={}", change.name, change.after);
    }
  }
  return text + (trace.loop_start ? fmt::format("; loop at {}", *trace.loop_start) : "");
}

/// What must not depend on the engine or the threads.
std::string spell(const CheckReport& report) {
  std::string text = fmt::format("{} states, depth {}\n", report.states, report.depth);
  for (const PropertyReport& property : report.properties) {
    text += fmt::format("{} {}{}\n", property.name, word(translate(property.verdict)),
                        property.trace ? spell(*property.trace) : "");
  }
  return text;
}

/// Compares one report with the answers for the assignments that it covers.
class Examiner {
 public:
  Examiner(const Model& model, std::span<const Answer> answers, const Setup& setup, Comparison& result)
      : model_(model), answers_(answers), setup_(setup), result_(result) {}

  void examine(const CheckReport& report) {
    if (report.properties.size() != model_.properties.size() + 1) {
      return disagree("properties", fmt::format("{} are reported", report.properties.size()));
    }
    check_bounds(report);
    const Verdict verdict = translate(report.verdict);
    const bool stopped_early = !setup_.keep_going && verdict == Verdict::Violated;
    const std::size_t undecided_before = result_.undecided;
    for (std::size_t i = 0; i < report.properties.size(); ++i) {
      check_verdict(report.properties[i], i, stopped_early);
      check_trace(report.properties[i], i);
      check_region(report.properties[i], i);
    }
    if (result_.undecided == undecided_before) {
      expect("run verdict", word(verdict), word(naive::run_verdict(answers_)));
    }
    if (!stopped_early && result_.undecided == undecided_before) {
      check_extent(report);
    }
  }

  /// The printed model waives them, so that they hide nothing else, and so they are asked for by name.
  void examine_built_ins(trawl::verify::CheckRequest request) {
    request.settings.properties = {"comes_to_rest", "no_timelock"};
    request.search.regions = false;
    const CheckReport report = trawl::verify::check(request);
    for (const auto& [name, is_broken] : {std::pair("comes_to_rest", &naive::breaks_comes_to_rest),
                                          std::pair("no_timelock", &naive::breaks_no_timelock)}) {
      Verdict expected = Verdict::Holds;
      for (const Answer& answer : answers_) {
        expected = std::max(expected, naive::verdict_of(answer.graph, Claim::Invariant,
                                                        {.refuted = is_broken(answer.graph)}));
      }
      expect("verdict", word(translate(report.find(name)->verdict)), word(expected),
             std::string(name) + ": ");
    }
  }

  void disagree(const std::string& topic, const std::string& detail) {
    if (!result_.disagreement) {
      result_.disagreement = {setup_.name(), topic, detail};
    }
  }

 private:
  void expect(const std::string& topic, const std::string& actual, const std::string& expected,
              const std::string& subject = "") {
    if (actual != expected) {
      disagree(topic, fmt::format("{}the product says {}, the naive checker {}", subject, actual, expected));
    }
  }

  [[nodiscard]] bool is_timed() const {
    return setup_.time != trawl::model::TimeChoice::Automatic || setup_.assignment;
  }

  void check_bounds(const CheckReport& report) {
    for (const auto& [name, value] : values_of(model_)) {
      const auto bound = std::ranges::find(report.bounds, name, &trawl::model::Bound::name);
      expect("bounds", bound == report.bounds.end() ? "nothing" : bound->value, std::to_string(value),
             name + ": ");
    }
  }

  void check_verdict(const PropertyReport& property, std::size_t number, bool stopped_early) {
    const Verdict actual = translate(property.verdict);
    const Verdict expected = naive::property_verdict(answers_, number);
    if (actual == Verdict::Unknown && stopped_early) {
      return;
    }
    ++result_.verdicts;
    const bool may_give_up = setup_.time == trawl::model::TimeChoice::Constraints;
    if (actual == Verdict::Unknown && expected != Verdict::Unknown && may_give_up) {
      ++result_.undecided;
      return;
    }
    expect("verdict", word(actual), word(expected), property.name + ": ");
  }

  void check_trace(const PropertyReport& property, std::size_t number) {
    if (property.verdict != trawl::verify::Verdict::Violated || property.kind == "reachable") {
      return;
    }
    if (!property.trace) {
      return disagree("trace", property.name + " has no trace");
    }
    const auto is_its_assignment = [&](const Answer& answer) {
      return std::ranges::all_of(property.trace->values, [&](const auto& named) {
        return answer.graph.world.symbols.at(std::stoul(named.first.substr(1))).number == named.second;
      });
    };
    const auto answer = std::ranges::find_if(answers_, is_its_assignment);
    if (answer == answers_.end() || !answer->judgements[number].refuted) {
      return disagree("trace values", property.name + " is not violated at" + spell(*property.trace));
    }
    const naive::Shortest shortest = answer->judgements[number].counterexample;
    // A state between rounds is known to be at rest only later than a quiescent one that lies deeper.
    const bool may_be_between_rounds = property.kind != "invariant" && property.kind != "step" &&
                                       std::ranges::any_of(model_.actions, &Action::is_periodic);
    if (shortest && !is_timed() && !may_be_between_rounds) {
      expect("trace length", std::to_string(property.trace->steps.size()), std::to_string(*shortest),
             property.name + ": ");
    }
  }

  void check_region(const PropertyReport& property, std::size_t number) {
    if (!setup_.regions) {
      return;
    }
    std::vector<Point> points;
    for (const Answer& answer : answers_) {
      const naive::Judgement& judgement = answer.judgements[number];
      if (judgement.refuted || !judgement.doubtful) {
        points.push_back({answer.graph.world.symbols, !judgement.refuted});
      }
    }
    if (!property.holds_when) {
      const auto is_open = [&](const Answer& answer) { return answer.verdict(number) == Verdict::Unknown; };
      const auto has_cut = [](const Answer& answer) { return answer.graph.has_unallowed_cut; };
      const bool is_excused =
          std::ranges::any_of(answers_, is_open) || std::ranges::any_of(answers_, has_cut);
      result_.missing_regions += is_excused ? 0 : 1;
      return;
    }
    ++result_.regions;
    if (const std::optional<std::string> misfit = find_misfit(*property.holds_when, points)) {
      disagree("region", property.name + ": " + *misfit);
    }
  }

  void check_idle_faults(const CheckReport& report) {
    for (std::size_t fault = 0; fault < model_.fault_budgets.size(); ++fault) {
      const auto injects = [&](const Answer& answer) { return answer.graph.faults_injected.contains(fault); };
      const bool is_idle = model_.budget_of(fault) != 0 && std::ranges::none_of(answers_, injects);
      expect("idle faults",
             std::ranges::count(report.idle_faults, fault_name(fault)) != 0 ? "idle" : "not idle",
             is_idle ? "idle" : "not idle", fault_name(fault) + ": ");
    }
  }

  /// For a search that went to the end.
  void check_extent(const CheckReport& report) {
    const bool has_cut =
        std::ranges::any_of(answers_, [](const Answer& answer) { return answer.graph.has_cut; });
    expect("cuts", report.cuts.empty() ? "none" : "some", has_cut ? "some" : "none");
    if (report.properties.back().verdict != trawl::verify::Verdict::Violated) {
      check_idle_faults(report);
    }
    if (is_timed() || setup_.symmetry || uses(model_, {Op::Yield, Op::Fresh})) {
      return;
    }
    const std::vector<naive::Vertex>& vertices = answers_.front().graph.vertices;
    expect("states", std::to_string(report.states), std::to_string(vertices.size()));
    expect("depth", std::to_string(report.depth), std::to_string(vertices.back().depth));
  }

  const Model& model_;
  std::span<const Answer> answers_;
  const Setup& setup_;
  Comparison& result_;
};

void note_symmetry(const Setup& setup, const CheckReport& report, std::uint64_t& unreduced_states,
                   Comparison& result) {
  if (!setup.keep_going || setup.time == trawl::model::TimeChoice::Constraints) {
    return;
  }
  if (!setup.symmetry) {
    unreduced_states = report.states;
    return;
  }
  result.symmetry_saved_states |= !report.symmetry.empty() && report.states < unreduced_states;
  result.symmetry_was_refused |=
      std::ranges::count(report.warnings, "symmetry-off", &trawl::verify::Warning::kind) > 0;
}

/// Setting anything to the value that it already has changes nothing.
void examine_restated(trawl::verify::CheckRequest request, const CheckReport& report, const Model& model,
                      Random random, Examiner& examiner) {
  for (const auto& [name, value] : values_of(model)) {
    if (random.percent(60)) {
      request.settings.definitions.push_back({name, std::to_string(value)});
    }
  }
  if (const std::string again = spell(trawl::verify::check(request)); again != spell(report)) {
    examiner.disagree("restated",
                      fmt::format("it reports\n{}but with its values set again\n{}", spell(report), again));
  }
}

/// Whether `only_setup` is compared with `setup`.
bool is_reference_for(const Setup& setup, const std::string& only_setup) {
  if (setup.engine != trawl::checker::EngineChoice::Interpreter) {
    return false;
  }
  return only_setup.starts_with(setup.question());
}

}  // namespace

Comparison compare(const Model& model, const std::vector<Answer>& answers, std::uint64_t seed,
                   const std::optional<std::string>& only_setup) {
  const std::string text = print(model);
  Comparison result;
  std::map<std::string, CheckReport> reports;
  std::uint64_t unreduced_states = 0;
  for (const Setup& setup : setups_for(model, answers.size(), seed)) {
    const bool is_reference = setup.engine == trawl::checker::EngineChoice::Interpreter;
    if (only_setup && *only_setup != setup.name() && !is_reference_for(setup, *only_setup)) {
      continue;
    }
    const std::span<const Answer> all = answers;
    Examiner examiner(model, setup.assignment ? all.subspan(*setup.assignment, 1) : all, setup, result);
    try {
      const trawl::verify::CheckRequest request = request_for(setup, model, text, answers);
      const CheckReport report = trawl::verify::check(request);
      examiner.examine(report);
      if (reports.empty()) {
        examine_restated(request, report, model, Random(seed), examiner);
      }
      if (is_reference && setup.keep_going) {
        examiner.examine_built_ins(request);
      }
      result.fell_back |= setup.time == trawl::model::TimeChoice::Constraints && !report.solver;
      note_symmetry(setup, report, unreduced_states, result);
      const std::string first = spell(reports.try_emplace(setup.question(), report).first->second);
      if (!is_reference && first != spell(report)) {
        examiner.disagree("engines",
                          fmt::format("it reports\n{}but the interpreter\n{}", spell(report), first));
      }
    } catch (const trawl::InputError& error) {
      examiner.disagree("input error", error.what());
    } catch (const std::exception& error) {
      examiner.disagree("internal error", error.what());
    }
    if (result.disagreement) {
      break;
    }
  }
  return result;
}

}  // namespace harness
