// The renamings of identities that leave a program's behaviour alone, and what they do to states,
// instances, bindings and timers.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "model/ir/program.h"

namespace trawl::checker {

class IdentityLayout;

/// A renaming of the identities of every reduced type. Only the Symmetry that made it can apply it.
struct Permutation {
  /// The identities of all reduced types are numbered in one row from 0; number `n` becomes `images[n]`.
  std::vector<std::uint32_t> images;

  [[nodiscard]] Permutation inverse() const;
  /// This renaming, followed by `next`.
  [[nodiscard]] Permutation then(const Permutation& next) const;

  friend auto operator<=>(const Permutation&, const Permutation&) = default;
};

struct Identity {
  const ir::Type* type = nullptr;
  /// From 1, as in the IR.
  std::int64_t value = 0;

  friend bool operator==(const Identity&, const Identity&) = default;
};

/// Immutable, so threads share it freely. The program must outlive it.
///
/// If instance `i` steps from `s` to `t`, then `map_instance(p, i)` steps from `apply(p, s)` to `apply(p,
/// t)`, and a property that holds in `s` for binding `b` holds in `apply(p, s)` for `map_binding(p, b)`.
class Symmetry {
 public:
  /// Reduces each symmetric type that has two identities or more and no `ordered_by`; none unless `enabled`.
  explicit Symmetry(const ir::Program& program, bool enabled = true);

  [[nodiscard]] const std::vector<const ir::Type*>& reduced_types() const;
  /// Whether no type is reduced. Everything still works then, and changes nothing.
  [[nodiscard]] bool is_trivial() const { return reduced_types().empty(); }

  /// The renaming that changes nothing.
  [[nodiscard]] Permutation identity() const;

  /// Writes the renamed `state` to `result`, which must not overlap it. Allocates nothing.
  void apply(const Permutation& permutation, const ir::Word* state, ir::Word* result) const;

  /// Renames a scalar of any type: `T` and `?T` change if `T` is reduced, and the rest stay.
  [[nodiscard]] std::int64_t map_value(const Permutation& permutation, const ir::Type* type,
                                       std::int64_t value) const;
  [[nodiscard]] ir::Arguments map_binding(const Permutation& permutation, const ir::Parameters& parameters,
                                          std::span<const std::int64_t> binding) const;
  /// Leaves `ir::time_passes` alone. Allocates nothing.
  [[nodiscard]] ir::InstanceId map_instance(const Permutation& permutation, ir::InstanceId instance) const;
  /// Where `apply` puts the timer that lies at `offset`, one of `Program::timers`.
  [[nodiscard]] std::size_t map_timer(const Permutation& permutation, std::size_t offset) const;

  /// The renaming that takes `binding` to the first binding of its orbit, in which the identities of each
  /// type are numbered in order of appearance: (Pod3, Pod1, Pod3) becomes (Pod1, Pod2, Pod1).
  [[nodiscard]] Permutation to_representative(const ir::Parameters& parameters,
                                              std::span<const std::int64_t> binding) const;
  /// The first binding of each orbit, in order: one for each pattern of equal identities and each value
  /// of the other parameters.
  [[nodiscard]] std::vector<ir::Arguments> representative_bindings(const ir::Parameters& parameters) const;
  /// The number of the first binding in the orbit of binding `number`.
  [[nodiscard]] std::size_t first_of_orbit(const ir::Parameters& parameters, std::size_t number) const;
  /// The distinct identities of reduced types in `binding`: what a Canonicaliser must pin to keep it fixed.
  [[nodiscard]] std::vector<Identity> identities_in(const ir::Parameters& parameters,
                                                    std::span<const std::int64_t> binding) const;

 private:
  friend class Canonicaliser;

  const ir::Program* program_;
  std::shared_ptr<const IdentityLayout> layout_;
};

}  // namespace trawl::checker
