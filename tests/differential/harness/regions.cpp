#include "tests/differential/harness/regions.h"

#include <fmt/core.h>
#include <z3.h>

#include "tests/differential/harness/tree/printer.h"
#include "verify/check.h"

namespace harness {
namespace {

/// Each symbolic value as `pattern` writes it, from its name {0} and its number {1}.
std::string spell(const Point& point, const char* pattern) {
  std::string text;
  for (std::size_t i = 0; i < point.symbols.size(); ++i) {
    text += fmt::format(fmt::runtime(pattern), symbol_name(i), point.symbols[i].number);
  }
  return text;
}

Z3_context new_context() {
  Z3_config config = Z3_mk_config();
  Z3_context context = Z3_mk_context(config);
  Z3_del_config(config);
  Z3_set_error_handler(context, nullptr);
  return context;
}

bool term_fits(const std::string& term, const Point& point) {
  static Z3_context context = new_context();
  const std::string script = fmt::format("(simplify (let ({}) {}))", spell(point, "({0} {1})"), term);
  // Some versions of Z3 repeat the output of earlier scripts first.
  return std::string(Z3_eval_smtlib2_string(context, script.c_str()))
      .ends_with(point.inside ? "true\n" : "false\n");
}

/// The text is Trawl, so the product's interpreter, which the other comparisons vouch for, evaluates it.
bool text_fits(const std::string& text, const std::vector<Point>& points) {
  std::string model =
      fmt::format("fn inside({}) -> bool {{ return {} }}\n", spell(points[0], "{0}: int, "), text);
  model += "invariant fits: true";
  for (const Point& point : points) {
    model += fmt::format(" && inside({}) == {}", spell(point, "{1}, "), point.inside);
  }
  trawl::verify::CheckRequest request{.source = trawl::make_source("region.trawl", model)};
  request.search.engine = trawl::checker::EngineChoice::Interpreter;
  request.search.threads = 1;
  return trawl::verify::check(request).verdict == trawl::verify::Verdict::Holds;
}

}  // namespace

std::optional<std::string> find_misfit(const trawl::checker::Region& region,
                                       const std::vector<Point>& points) {
  for (const Point& point : points) {
    if (!term_fits(region.smt2, point)) {
      return fmt::format("{} should be {} at{}", region.smt2, point.inside, spell(point, " {0}={1}"));
    }
  }
  if (!points.empty() && !text_fits(region.text, points)) {
    return fmt::format("'{}' differs from {}", region.text, region.smt2);
  }
  return std::nullopt;
}

}  // namespace harness
