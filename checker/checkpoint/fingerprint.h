// Stored states are worth something only to a search that gives them the same meaning. The model's text does
// not settle that: another release may lower it, or choose representatives, differently.
#pragma once

#include <cstdint>
#include <functional>

#include "checker/explore/state_space.h"

namespace trawl::checker {

/// A checksum of the user's files. It must come out the same in every release.
std::uint64_t source_fingerprint(const ir::Program& program);

/// A checksum of all that the engines run, the library included, and of which types are reduced.
std::uint64_t code_fingerprint(const SearchContext& context);

/// A checksum of the representatives that a sample of the first `expanded` states lead to. It shows a change
/// to the engines or the canonicaliser. `state_at` need keep a state only until it is called again.
std::uint64_t step_fingerprint(const SearchContext& context, std::uint64_t expanded,
                               const std::function<const ir::Word*(std::uint64_t number)>& state_at);

}  // namespace trawl::checker
