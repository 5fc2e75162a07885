#include "model/analysis.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/check/check_model.h"
#include "model/compile.h"

namespace trawl::model {
namespace {

/// Each variant costs a pass over the whole model, at every keystroke.
constexpr std::size_t most_variants = 64;

std::vector<LocatedError> problems_under(const syntax::Files& files, const Settings& settings,
                                         check::NameIndex& names) {
  try {
    check::check_model(files, check::Overrides(files.root(), settings), settings, 1, &names);
    return {};
  } catch (const InputError& error) {
    return error.problems();
  }
}

/// Only a variant that is chosen has its values and its `override fn` checked in full.
std::vector<LocatedError> problems_of_variants(const syntax::Files& files, check::NameIndex& names) {
  std::vector<std::string> variants = check::variant_names(files.root());
  variants.resize(std::min(variants.size(), most_variants));
  std::vector<LocatedError> problems;
  for (const std::string& variant : variants) {
    for (LocatedError& problem : problems_under(files, {.variant = variant}, names)) {
      const bool is_known = std::ranges::any_of(problems, [&](const LocatedError& known) {
        return known.path == problem.path && known.begin == problem.begin;
      });
      if (!is_known) {
        problem.message += fmt::format(" (in variant {})", variant);
        problems.push_back(std::move(problem));
      }
    }
  }
  return problems;
}

}  // namespace

Analysis analyse(const SourcePtr& source, const std::vector<SourcePtr>& stand_ins) {
  Analysis analysis;
  try {
    const syntax::Files files(source, stand_ins);
    analysis.sources = files.imported_sources();
    analysis.sources.insert(analysis.sources.begin(), source);
    analysis.problems = problems_under(files, {}, analysis.names);
    std::vector<LocatedError> of_variants = problems_of_variants(files, analysis.names);
    if (analysis.problems.empty()) {
      analysis.problems = std::move(of_variants);
      // Lowering has errors of its own.
      compile(source, {.imports = stand_ins});
    }
  } catch (const InputError& error) {
    analysis.problems = error.problems();
  }
  return analysis;
}

}  // namespace trawl::model
