// The checks of variants, settings and waivers, which run once every declaration is known.
#pragma once

#include "model/check/check_model.h"
#include "model/check/resolver.h"

namespace trawl::check {

struct WaiverDeclaration {
  /// Its qualified name.
  syntax::Name property;
  std::string reason;
};

/// Checks what every variant and the command line name, and fills in the bounds and expectations of `result`.
/// Errors are recorded in the resolver.
void check_variants(Resolver& resolver, const Overrides& overrides, const model::Settings& settings,
                    const std::vector<WaiverDeclaration>& waivers, CheckedModel& result);

/// A condition that may use constants and symbolic values, but no state.
ExprPtr condition_on_symbolics(Resolver& resolver, Scope& scope, const syntax::Expr& text);

}  // namespace trawl::check
