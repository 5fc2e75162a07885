#include "tests/differential/harness/tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tests/differential/harness/setups.h"

namespace harness {
namespace {

constexpr std::array verdict_words{"holds", "unknown", "violated"};
constexpr std::array claim_words{
    "invariant",         "reachable", "step",   "final", "eventually", "always eventually",
    "eventually always", "leadsto",   "within", "rate",  "stops"};

bool any_judgement(const std::vector<naive::Answer>& answers, bool naive::Judgement::* flag) {
  return std::ranges::any_of(
      answers, [&](const naive::Answer& answer) { return std::ranges::any_of(answer.judgements, flag); });
}

}  // namespace

void Tally::add(const Model& model, const std::vector<naive::Answer>& answers, const Comparison& comparison) {
  for (std::size_t i = 0; i <= model.properties.size(); ++i) {
    const char* claim = i < model.properties.size()
                            ? claim_words.at(static_cast<std::size_t>(model.properties[i].claim))
                            : "no_errors";
    ++counts_[claim][verdict_words.at(static_cast<std::size_t>(naive::property_verdict(answers, i)))];
    const auto refutes = [&](const naive::Answer& answer) { return answer.judgements[i].refuted; };
    const bool depends = std::ranges::any_of(answers, refutes) && !std::ranges::all_of(answers, refutes);
    counts_["verdicts that turn on"]["symbolic values"] += depends ? 1 : 0;
  }
  ++counts_["whole runs"][verdict_words.at(static_cast<std::size_t>(naive::run_verdict(answers)))];

  const auto count_model = [&](const char* line, const char* label, bool counts) {
    counts_[line][label] += counts ? 1 : 0;
  };
  count_model("models that turn on", "fairness", any_judgement(answers, &naive::Judgement::needs_fairness));
  count_model("models that turn on", "strong fairness",
              any_judgement(answers, &naive::Judgement::needs_strong_fairness));
  count_model("models that turn on", "fair choose",
              any_judgement(answers, &naive::Judgement::needs_fair_choice));
  count_model("models that turn on", "readiness by a cut or error",
              any_judgement(answers, &naive::Judgement::doubtful));
  count_model("models where symmetry", "saves states", comparison.symmetry_saved_states);
  count_model("models where symmetry", "is off for a loop", comparison.symmetry_was_refused);
  count_model("models with", "yield", uses(model, {Op::Yield}));
  count_model("models with", "fresh", uses(model, {Op::Fresh}));
  count_model("models with", "fresh ranks",
              uses(model, {Op::Fresh}) && std::ranges::count(model.types, Kind::Ordered, &Type::kind) > 0);
  count_model("models with", "a module",
              std::ranges::count(model.components, Wrapping::Module, &Component::wrapping) > 0);
  count_model("models with", "embed",
              std::ranges::count(model.components, Wrapping::Embedded, &Component::wrapping) > 0);
  count_model("models with", "restart", uses(model, {Op::Restart}));
  count_model("models with", "inject", uses(model, {Op::Inject}));
  count_model("models with", "a total of faults", model.has_fault_total() && uses(model, {Op::Inject}));
  count_model("models with", "sleep", uses(model, {Op::Sleep}));
  count_model("models with", "cuts", answers.back().graph.has_cut);

  count_model("product", "models left to enumeration", comparison.fell_back);
  counts_["product"]["verdicts compared"] += comparison.verdicts;
  counts_["product"]["verdicts left unknown"] += comparison.undecided;
  counts_["product"]["regions compared"] += comparison.regions;
  counts_["product"]["regions missing"] += comparison.missing_regions;
  compared_ += comparison.verdicts + comparison.regions + comparison.missing_regions;
  given_up_ += comparison.undecided + comparison.missing_regions;

  state_counts_.push_back(0);
  for (const naive::Answer& answer : answers) {
    state_counts_.back() += answer.graph.vertices.size();
  }
}

std::string Tally::summary() const {
  std::string text;
  for (const auto& [line, labels] : counts_) {
    std::string parts;
    for (const auto& [label, count] : labels) {
      parts += fmt::format("{}{} {}", parts.empty() ? "" : ", ", label, count);
    }
    text += fmt::format("{:<24}{}\n", line, parts);
  }
  std::vector<std::size_t> sizes = state_counts_;
  std::ranges::sort(sizes);
  if (!sizes.empty()) {
    text += fmt::format("{:<24}least {}, median {}, most {}\n", "states", sizes.front(),
                        sizes[sizes.size() / 2], sizes.back());
  }
  return text;
}

bool Tally::gave_up_too_often() const {
  // One unlucky model in a short run is no trend.
  return given_up_ > 10 && given_up_ * 50 > compared_;
}

}  // namespace harness
