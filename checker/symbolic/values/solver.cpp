// Shortcuts come first: `presolve` for systems of atoms, and Bellman-Ford for schedules. Z3 gets what they
// leave.
#include "checker/symbolic/values/solver.h"

#include <z3++.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "checker/symbolic/values/presolve.h"
#include "checker/symbolic/values/undecidable.h"

namespace trawl::checker::symbolic {
namespace {

constexpr unsigned timeout_milliseconds = 10'000;

z3::context& thread_context() {
  thread_local z3::context context;
  return context;
}

z3::params with_timeout(z3::context& context) {
  z3::params parameters(context);
  parameters.set("timeout", timeout_milliseconds);
  return parameters;
}

[[noreturn]] void give_up(const std::string& reason) {
  const bool timed_out =
      reason.find("timeout") != std::string::npos || reason.find("cancel") != std::string::npos;
  throw Undecidable(timed_out ? "Z3 ran out of time on a constraint"
                              : "Z3 could not decide a constraint: " + reason);
}

std::vector<std::int64_t> values_in(const z3::model& model, const z3::expr_vector& variables) {
  std::vector<std::int64_t> values;
  for (const z3::expr& variable : variables) {
    if (!model.eval(variable, true).is_numeral_i64(values.emplace_back())) {
      throw Undecidable("a moment of the trace does not fit in 64 bits");
    }
  }
  return values;
}

/// A variable for each unknown, which `solver` keeps within its range.
z3::expr_vector declare(z3::solver& solver, std::span<const ir::Unknown> unknowns) {
  z3::context& context = solver.ctx();
  z3::expr_vector variables(context);
  for (const ir::Unknown& unknown : unknowns) {
    const z3::expr variable = context.int_const(unknown.name.c_str());
    solver.add(context.int_val(unknown.lo) <= variable && variable <= context.int_val(unknown.hi));
    variables.push_back(variable);
  }
  return variables;
}

/// Adds to `variables` any further ones that the atoms mention.
z3::expr conjunction(std::span<const Term> atoms, z3::expr_vector& variables) {
  z3::context& context = variables.ctx();
  z3::expr_vector parts(context);
  for (const Term& atom : atoms) {
    z3::expr sum = context.int_val(atom.constant);
    int index = 0;
    for (const std::int64_t coefficient : atom.coefficients()) {
      if (std::cmp_equal(index, variables.size())) {
        variables.push_back(context.constant(context.int_symbol(index), context.int_sort()));
      }
      sum = sum + context.int_val(coefficient) * variables[index++];
    }
    parts.push_back(sum >= 0);
  }
  return z3::mk_and(parts);
}

/// Bisects on each unknown in turn. `solve` gives an assignment for a list of atoms, if there is one.
template <class Solve>
std::optional<Assignment> minimise(std::span<const ir::Unknown> unknowns, std::vector<Term> atoms,
                                   const Solve& solve) {
  std::optional<Assignment> best = solve(atoms);
  for (std::size_t unknown = 0; best && unknown < unknowns.size(); ++unknown) {
    const Term value = Term::of_unknown(unknown);
    std::int64_t lo = unknowns[unknown].lo;
    atoms.emplace_back();
    // The first answer is usually the smallest already, which one probe shows.
    for (bool first = true; lo < (*best)[unknown]; first = false) {
      const Wide hi = Wide{(*best)[unknown]} - 1;
      const std::int64_t probe = narrowed(first ? hi : lo + (hi - lo) / 2);
      atoms.back() = at_most(value, {probe});
      if (std::optional<Assignment> smaller = solve(atoms)) {
        best = std::move(smaller);
      } else {
        lo = probe + 1;
      }
    }
    atoms.back() = at_most(value, {(*best)[unknown]});
  }
  return best;
}

/// The least solution of the gaps alone, by Bellman and Ford's relaxation.
std::optional<std::vector<std::int64_t>> earliest(const Timing& timing) {
  std::vector<std::int64_t> times(timing.moment_count);
  for (std::size_t round = 0; round <= timing.moment_count && times[0] == 0; ++round) {
    bool moved = false;
    const auto relax = [&](const Timing::Gap& gap) {
      const std::int64_t least = narrowed(Wide{times[gap.interval.earlier]} + gap.at_least);
      if (times[gap.interval.later] < least) {
        times[gap.interval.later] = least;
        moved = true;
      }
    };
    std::for_each(timing.gaps.begin(), timing.gaps.end(), relax);
    std::for_each(timing.gaps.rbegin(), timing.gaps.rend(), relax);
    if (!moved) {
      return times;
    }
  }
  return std::nullopt;
}

bool meets_pairs(const Timing& timing, const std::vector<std::int64_t>& times) {
  const auto equal = [&](const Timing::Pair& pair) {
    return times[pair.first.later] - times[pair.first.earlier] ==
           times[pair.second.later] - times[pair.second.earlier];
  };
  const auto all_equal = [&](const std::vector<Timing::Pair>& pairs) {
    return std::ranges::all_of(pairs, equal);
  };
  return all_equal(timing.equal) && std::ranges::none_of(timing.not_all_equal, all_equal);
}

}  // namespace

std::optional<Assignment> Solver::solve(std::span<const Term> atoms) {
  Assignment values;
  const Presolved presolved = presolve(unknowns_, atoms, values);
  if (presolved == Presolved::TooHard) {
    return ask(atoms, "");
  }
  if (!confirmed_feasible(presolved == Presolved::Feasible, atoms)) {
    return std::nullopt;
  }
  assert(std::ranges::all_of(atoms, [&](const Term& atom) { return atom.at(values) >= 0; }));
  return values;
}

void Solver::confirm(bool follows, std::span<const Term> premises, std::span<const Term> conclusions) {
  const std::scoped_lock lock(mutex_);
  if (!confirmed_
           .insert({follows, {premises.begin(), premises.end()}, {conclusions.begin(), conclusions.end()}})
           .second) {
    return;
  }
  thread_local z3::solver solver(thread_context(), z3::solver::simple());
  solver.push();
  z3::expr_vector variables = declare(solver, unknowns_);
  solver.add(conjunction(premises, variables));
  solver.add(!conjunction(conclusions, variables));
  [[maybe_unused]] const z3::check_result counterexample = solver.check();
  solver.pop();
  assert(counterexample != (follows ? z3::sat : z3::unsat) && "Z3 agrees with the shortcut");
}

std::optional<Assignment> Solver::smallest(std::span<const Term> atoms) {
  return minimise(unknowns_, {atoms.begin(), atoms.end()},
                  [&](std::span<const Term> all) { return solve(all); });
}

std::optional<Assignment> Solver::smallest_where(std::span<const Term> atoms, const std::string& smt2,
                                                 bool truth) {
  const std::string assertion = truth ? "(assert " + smt2 + ")" : "(assert (not " + smt2 + "))";
  return minimise(unknowns_, {atoms.begin(), atoms.end()},
                  [&](std::span<const Term> all) { return ask(all, assertion); });
}

std::optional<std::vector<std::int64_t>> Solver::schedule(const Timing& timing) {
  std::optional<std::vector<std::int64_t>> times = earliest(timing);
  if (times && !meets_pairs(timing, *times)) {
    ++calls_;
    return ask(timing);
  }
  assert(!confirms_shortcuts_ || times == ask(timing));
  return times;
}

std::optional<Assignment> Solver::ask(std::span<const Term> atoms, const std::string& assertion) try {
  ++calls_;
  z3::context& context = thread_context();
  z3::solver solver(context, z3::solver::simple());
  solver.set(with_timeout(context));

  z3::expr_vector variables = declare(solver, unknowns_);
  solver.add(conjunction(atoms, variables));
  if (!assertion.empty()) {
    z3::func_decl_vector declarations(context);
    for (const z3::expr& variable : variables) {
      declarations.push_back(variable.decl());
    }
    solver.add(z3::mk_and(context.parse_string(assertion.c_str(), z3::sort_vector(context), declarations)));
  }

  const z3::check_result answer = solver.check();
  if (answer == z3::unknown) {
    give_up(solver.reason_unknown());
  }
  return answer == z3::sat ? std::optional(values_in(solver.get_model(), variables)) : std::nullopt;
} catch (const z3::exception& failure) {
  give_up(failure.msg());
}

std::optional<std::vector<std::int64_t>> Solver::ask(const Timing& timing) try {
  // A fresh context, so that earlier questions cannot affect which of several best schedules Z3 picks.
  z3::context context;
  z3::optimize optimiser(context);
  optimiser.set(with_timeout(context));

  z3::expr_vector times(context);
  for (std::size_t moment = 0; moment < timing.moment_count; ++moment) {
    times.push_back(context.constant(context.int_symbol(static_cast<int>(moment)), context.int_sort()));
    optimiser.add(moment == 0 ? times.back() == 0 : times.back() >= 0);
  }
  const auto length = [&](const TimeSpan& interval) {
    return times[static_cast<int>(interval.later)] - times[static_cast<int>(interval.earlier)];
  };
  const auto all_equal = [&](const std::vector<Timing::Pair>& pairs) {
    z3::expr_vector equalities(context);
    for (const Timing::Pair& pair : pairs) {
      equalities.push_back(length(pair.first) == length(pair.second));
    }
    return z3::mk_and(equalities);
  };
  for (const Timing::Gap& gap : timing.gaps) {
    optimiser.add(length(gap.interval) >= context.int_val(gap.at_least));
  }
  optimiser.add(all_equal(timing.equal));
  for (const std::vector<Timing::Pair>& pairs : timing.not_all_equal) {
    optimiser.add(!all_equal(pairs));
  }
  optimiser.minimize(z3::sum(times));

  const z3::check_result answer = optimiser.check();
  if (answer == z3::unknown) {
    give_up(Z3_optimize_get_reason_unknown(context, optimiser));
  }
  return answer == z3::sat ? std::optional(values_in(optimiser.get_model(), times)) : std::nullopt;
} catch (const z3::exception& failure) {
  give_up(failure.msg());
}

}  // namespace trawl::checker::symbolic
