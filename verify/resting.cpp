#include "verify/resting.h"

#include <algorithm>

#include "counterexamples/replay/run_monitor.h"
#include "verify/verdicts.h"

namespace trawl::verify {

void confirm_suspicions(const CheckRequest& request, const model::CompileOptions& options,
                        const ir::Program& program, checker::SearchResult& result) {
  const auto confirm = [&](std::vector<checker::PropertyFinding>& findings,
                           std::vector<ir::Property> ir::Program::* list) {
    for (std::size_t number = 0; number < findings.size(); ++number) {
      checker::PropertyFinding& finding = findings[number];
      if (!finding.is_suspicion) {
        continue;
      }
      const CheckRequest fixed = with_values(request, program, finding.path.values);
      const ir::Program concrete =
          model::compile(fixed.source, fixed.settings, {fixed.time, options.monitor}).program;
      counterexamples::Stepper stepper(concrete);
      if (auto confirmed = confirmed_part(stepper, (concrete.*list)[number], finding.path)) {
        finding = {.status = checker::Status::Refuted,
                   .path = std::move(confirmed->path),
                   .binding = confirmed->claim.binding};
      }
    }
  };
  confirm(result.findings, &ir::Program::properties);
  confirm(result.built_ins, &ir::Program::built_ins);
}

void hide_quiet_built_ins(const CheckRequest& request, const model::Model& model, CheckReport& report) {
  const bool is_explained = report.verdict == Verdict::Violated || !report.incomplete_because.empty();
  std::erase_if(report.properties, [&](const PropertyReport& property) {
    const bool is_quiet =
        property.verdict == Verdict::Holds || (property.verdict == Verdict::Unknown && is_explained);
    return is_quiet && std::ranges::count(model.program.built_ins, property.name, &ir::Property::name) != 0 &&
           std::ranges::count(request.settings.properties, property.name) == 0 &&
           std::ranges::count(model.expectations, property.name, &model::Expectation::property) == 0;
  });
}

}  // namespace trawl::verify
