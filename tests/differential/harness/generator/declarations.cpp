#include "tests/differential/harness/generator/declarations.h"

#include <string>

#include "tests/differential/harness/generator/expressions.h"
#include "tests/differential/harness/generator/modules.h"

namespace harness {
namespace {

std::vector<TypePtr> declared(const Draft& draft, Kind kind) {
  std::vector<TypePtr> types = draft.model.types;
  std::erase_if(types, [&](const TypePtr& type) { return type->kind != kind; });
  return types;
}

/// Small, and not symmetric.
TypePtr plain_type(Draft& draft) {
  const TypePtr type = draft.random.pick(draft.small_types);
  return type->kind == Kind::Symmetric ? bool_type() : type;
}

void declare_types(Draft& draft) {
  Random& random = draft.random;
  const bool is_timed = draft.style.profile == Profile::Timed;
  const std::int64_t lo = random.pick({0, 0, 0, 1, -1, -2});
  draft.small_types = {bool_type(), range_type(lo, lo + random.between(1, 3))};
  if (random.percent(60)) {
    draft.model.types.push_back(enum_type("E", random.between(2, 4)));
    draft.small_types.push_back(draft.model.types.back());
  }
  const int symmetric_count = is_timed ? random.pick({0, 0, 1}) : random.pick({1, 1, 1, 2});
  for (int i = 0; i < symmetric_count; ++i) {
    const TypePtr type =
        symmetric_type("S" + std::to_string(i), is_timed ? 2 : random.pick({2, 2, 2, 2, 3, 3, 3, 3, 4}));
    draft.model.types.push_back(type);
    draft.small_types.insert(draft.small_types.end(), i == 0 ? 3 : 2, type);
    if (i == 0 && random.percent(22)) {
      draft.style.fresh_type = type;
    }
  }
  if (!draft.style.fresh_type && random.percent(20)) {
    draft.style.fresh_type = draft.model.types.emplace_back(ordered_type("V", random.between(2, 4)));
  }
  if (random.percent(40)) {
    draft.model.types.push_back(struct_type("R", {random_type(draft, 1), random_type(draft, 0)}));
  }
}

void declare_symbols(Draft& draft) {
  Random& random = draft.random;
  for (int count = random.pick({0, 1, 1, 2, 2}); count > 0; --count) {
    const std::int64_t lo = random.pick({0, 1, 1});
    draft.model.symbols.push_back(range_type(lo, lo + random.between(1, 3)));
  }
  if (!draft.model.symbols.empty() && random.percent(35)) {
    Routine assumption;

    const auto side = [&] {
      return numbered_node(Op::Symbol, int_type(), random.below(draft.model.symbols.size()));
    };
    const Node other = random.percent(50) ? arithmetic(Op::Add, {side(), integer(random.between(-1, 1))})
                                          : integer(random.between(1, 3));
    assumption.body = logic(random.pick({Op::LessEqual, Op::GreaterEqual, Op::NotEqual}), {side(), other});
    draft.model.assumptions.push_back(assumption);
  }
}

/// Made of constants, and of the component's index where that fits.
Node initialiser(Draft& draft, const TypePtr& type, Routine& routine) {
  const bool has_index = routine.parameter_count == 1;
  if (has_index && type->name == optional_type(routine.locals[0])->name) {
    return {Op::Some, type, {read(Scope::of(routine).local(0))}};
  }
  if (type->kind == Kind::Range || (type->is_small() && type->kind != Kind::Symmetric)) {
    return Expressions(draft, Scope::of(routine)).constant(type);
  }
  if (type->kind != Kind::Array) {
    return {Op::Default, type};
  }
  const Node cell = initialiser(draft, type->element, routine);
  if (cell.op == Op::Default || cell.op == Op::List) {
    return {Op::Default, type};
  }
  if (cell.op != Op::Literal || type->key->kind == Kind::Symmetric || draft.random.percent(40)) {
    return {Op::Fill, type, {cell}};
  }
  Node list{Op::List, type};
  for (std::int64_t key = type->key->lo; key <= type->key->hi; ++key) {
    list.children.push_back(initialiser(draft, type->element, routine));
  }
  return list;
}

Variable& add_variable(Draft& draft, const TypePtr& type, std::optional<std::size_t> component,
                       bool initialise) {
  const TypePtr index = draft.model.index_of(component);
  Variable variable{.type = index ? array_type(index, type) : type, .component = component};
  if (index) {
    variable.initialiser = {.parameter_count = 1, .locals = {index}};
  }
  variable.initialiser.body =
      initialise ? initialiser(draft, type, variable.initialiser) : Node{Op::Default, type};
  return draft.model.variables.emplace_back(variable);
}

/// Wide numbers make wide states without making many.
TypePtr wide_type(Draft& draft) {
  Random& random = draft.random;
  const TypePtr number = range_type(random.between(-3, 1), (std::int64_t{1} << random.between(29, 62)) - 5);
  if (random.percent(60)) {
    return random.percent(50) ? number : array_type(random.pick(draft.small_types), number);
  }
  return array_type(range_type(0, 7), array_type(bool_type(), number));
}

void declare_variables(Draft& draft) {
  Random& random = draft.random;
  const bool is_timed = draft.style.profile == Profile::Timed;
  const auto home = [&]() -> std::optional<std::size_t> {
    const std::size_t count = draft.model.components.size();
    return count > 0 && random.percent(50) ? std::optional(random.below(count)) : std::nullopt;
  };
  const auto count = static_cast<std::size_t>((is_timed ? random.between(1, 3) : random.between(2, 4)) +
                                              (draft.style.is_loose ? 2 : 0));
  const std::size_t wide_at = random.below(count * 4);
  for (std::size_t i = 0; i < count; ++i) {
    if (i == wide_at) {
      add_variable(draft, wide_type(draft), std::nullopt, true);
    }
    const std::optional<std::size_t> component = home();
    const TypePtr type = random_type(draft, is_timed || component ? 1 : 2);
    add_variable(draft, type, component, random.percent(30));
  }
  for (const TypePtr& type : declared(draft, Kind::Symmetric)) {
    if (random.percent(20)) {
      add_variable(draft, type, std::nullopt, false);
    }
  }
  for (const TypePtr& type : declared(draft, Kind::Ordered)) {
    add_variable(draft, type, std::nullopt, false);
    add_variable(draft, type, home(), false);
  }
  if (random.percent(15)) {
    const TypePtr table = array_type(plain_type(draft), range_type(-1, 2));
    add_variable(draft, table, std::nullopt, true).is_constant = true;
  }
  for (int timers = is_timed ? random.pick({0, 1, 1, 1, 2, 2, 2, 3}) : 0; timers > 0; --timers) {
    const TypePtr type =
        random.percent(15) ? array_type(random.pick(draft.small_types), timer_type()) : timer_type();
    add_variable(draft, type, home(), false);
  }
}

}  // namespace

TypePtr random_type(Draft& draft, int depth) {
  Random& random = draft.random;
  const TypePtr small = random.pick(draft.small_types);
  const std::vector<TypePtr> keyless = declared(draft, random.pick({Kind::Struct, Kind::Ordered}));
  const TypePtr element = !keyless.empty() && random.percent(55) ? keyless[0] : small;
  switch (random.below(depth > 0 ? 12 : 5)) {
    case 0:
      return optional_type(element);
    case 1:
      return element->kind == Kind::Symmetric ? optional_type(element) : element;
    case 5:
    case 6:
      return set_type(small);
    case 7:
      return queue_type(element, random.pick({1U, 2U, 2U, 3U}));
    case 8:
    case 9:
    case 10:
    case 11:
      return array_type(small, random_type(draft, depth - 1));
    default:
      return plain_type(draft);
  }
}

Draft declare(Random& random, Profile profile) {
  Draft draft{.random = random};
  const bool is_loose = profile == Profile::Loose;
  if (is_loose) {
    profile = random.percent(25) ? Profile::Timed : Profile::Safety;
  }
  draft.style = {.profile = profile,
                 .is_loose = is_loose,
                 .carelessness = random.percent(35) ? 20U : 0U,
                 .yields = random.percent(50),
                 .cuts = random.percent(20)};
  Model& model = draft.model;
  declare_types(draft);
  if (profile == Profile::Timed && !is_loose) {
    declare_symbols(draft);
  }
  if (random.percent(40)) {
    model.constants.push_back(random_setting(random, random.between(-1, 2), false));
  }
  for (int count = random.pick({0, 0, 1, 2, 2}); count > 0; --count) {
    model.fault_budgets.push_back(random_setting(random, random.pick({0, 1, 1, 2}), false));
  }
  if (!model.fault_budgets.empty() && random.percent(40)) {
    model.fault_total = random_setting(random, random.pick({0, 1, 1, 2, 2, 3}), false);
    model.fault_total.layers.erase(Layer::Declaration);
  }
  for (int count = random.pick({0, 0, 1, 1, 2}); count > 0; --count) {
    model.components.push_back({random.percent(60) ? random.pick(draft.small_types) : nullptr});
  }
  // The empty reason allows every cut, whatever words the product has for it.
  if ((draft.style.cuts || draft.style.fresh_type) && random.percent(75)) {
    model.allowed_cuts.emplace_back(random.pick({"", "", "no fresh", "ro"}));
  }
  declare_variables(draft);
  return draft;
}

}  // namespace harness
