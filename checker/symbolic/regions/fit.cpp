// Greedy rule learning. A cube grows around an assignment that is not covered yet, one atom at a time, each
// the best among the directions with small coefficients. The axes are among those, so any point can be told
// apart.
#include "checker/symbolic/regions/fit.h"

#include <algorithm>
#include <cassert>
#include <optional>

namespace trawl::checker::symbolic {
namespace {

using Points = std::vector<const Assignment*>;

constexpr std::size_t max_directions = 400;

/// Simplest first: sums and differences of up to four unknowns, where one may count twice.
std::vector<Term> directions(std::size_t unknown_count) {
  std::vector<Term> all;
  std::vector<Term> last{Term{}};
  for (int length = 1; length <= 4; ++length) {
    std::vector<Term> next;
    for (const Term& shorter : last) {
      for (std::size_t unknown = 0; unknown < unknown_count; ++unknown) {
        for (const Term& sum : {shorter + Term::of_unknown(unknown), shorter - Term::of_unknown(unknown)}) {
          next.push_back(sum);
          if (sum.slope != nullptr && std::ranges::count(all, tightened(sum)) == 0) {
            all.push_back(tightened(sum));
          }
        }
      }
      if (all.size() > max_directions) {
        return all;
      }
    }
    std::sort(next.begin(), next.end());
    next.erase(std::unique(next.begin(), next.end()), next.end());
    last = std::move(next);
  }
  return all;
}

bool holds(const Cube& cube, const Assignment& point) {
  return std::ranges::all_of(cube, [&](const Term& atom) { return atom.at(point) >= 0; });
}

std::size_t count_within(const Points& points, const Term& atom) {
  return static_cast<std::size_t>(
      std::ranges::count_if(points, [&](const Assignment* point) { return atom.at(*point) >= 0; }));
}

/// The loosest atom in this direction that excludes each opposite point below `level`.
std::optional<Term> cut_below(const Term& direction, Wide level, const Points& opposite) {
  std::optional<Wide> highest;
  for (const Assignment* point : opposite) {
    const Wide value = direction.at(*point);
    if (value < level && (!highest || value > *highest)) {
      highest = value;
    }
  }
  return highest ? std::optional(less_than({narrowed(*highest)}, direction)) : std::nullopt;
}

/// Keeps the first of `wanted`, and all of them if any atom can.
Term best_atom(const std::vector<Term>& all_directions, const Points& wanted, const Points& opposite) {
  for (const bool keeps_all : {true, false}) {
    std::optional<Term> best;
    std::size_t best_score = 0;
    for (const Term& direction : all_directions) {
      Wide level = direction.at(*wanted.front());
      for (std::size_t point = 1; keeps_all && point < wanted.size(); ++point) {
        level = std::min(level, direction.at(*wanted[point]));
      }
      const std::optional<Term> atom = cut_below(direction, level, opposite);
      const std::size_t score =
          atom ? (opposite.size() - count_within(opposite, *atom)) * count_within(wanted, *atom) : 0;
      if (score > best_score) {
        best = atom;
        best_score = score;
      }
    }
    if (best) {
      return *best;
    }
  }
  assert(false && "an assignment is in both sets");
  return {};
}

Cube grow(const std::vector<Term>& all_directions, Points wanted, const Points& opposite) {
  Cube cube;
  for (Points inside = opposite; !inside.empty();) {
    const Term atom = cube.emplace_back(best_atom(all_directions, wanted, inside));
    const auto is_cut_off = [&](const Assignment* point) { return atom.at(*point) < 0; };
    std::erase_if(wanted, is_cut_off);
    std::erase_if(inside, is_cut_off);
  }
  for (const Term& atom : Cube(cube)) {
    Cube larger = cube;
    std::erase(larger, atom);
    if (std::ranges::none_of(opposite, [&](const Assignment* point) { return holds(larger, *point); })) {
      cube = std::move(larger);
    }
  }
  return cube;
}

Points addresses(std::span<const Assignment> assignments) {
  Points points;
  for (const Assignment& assignment : assignments) {
    points.push_back(&assignment);
  }
  return points;
}

}  // namespace

Cover fit(std::span<const Assignment> wanted, std::span<const Assignment> opposite) {
  if (wanted.empty()) {
    return {};
  }
  const std::vector<Term> all_directions = directions(wanted.front().size());
  const Points excluded = addresses(opposite);
  Cover cover;
  for (Points uncovered = addresses(wanted); !uncovered.empty();) {
    const Cube& cube = cover.emplace_back(grow(all_directions, uncovered, excluded));
    std::erase_if(uncovered, [&](const Assignment* point) { return holds(cube, *point); });
  }
  for (auto position = std::ssize(cover); position-- > 0;) {
    Cover others = cover;
    others.erase(others.begin() + position);
    const auto is_covered = [&](const Assignment& point) {
      return std::ranges::any_of(others, [&](const Cube& cube) { return holds(cube, point); });
    };
    if (std::ranges::all_of(wanted, is_covered)) {
      cover = std::move(others);
    }
  }
  return cover;
}

}  // namespace trawl::checker::symbolic
