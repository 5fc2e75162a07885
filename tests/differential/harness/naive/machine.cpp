// A machine keeps what it has left to do as data, in a Thread. So a choice is a copy of the machine, and a
// `yield` stores the thread in the state. Every node delivers one value to its parent, statements an empty
// one.
#include "tests/differential/harness/naive/machine.h"

#include <algorithm>
#include <utility>

#include "tests/differential/harness/naive/holding.h"
#include "tests/differential/harness/naive/operators.h"
#include "tests/differential/harness/naive/ranks.h"

namespace harness::naive {
namespace {

constexpr std::size_t most_runs_for_one_step = 100;

enum class Status : std::uint8_t { Running, Finished, Paused, Dropped, Cut, Failed };

Value initial_value(const World& world, const Variable& variable, const Values& index) {
  return evaluate(world, variable.initialiser, variable.initialiser.body, index, State{}).value();
}

/// The part of `root` that a place's selectors name. Keys were checked when they were computed.
template <typename Root>
Root& select(Root& root, const Type& root_type, const Values& selectors) {
  Root* part = &root;
  const Type* type = &root_type;
  for (const Value& selector : selectors) {
    const bool is_array = type->kind == Kind::Array;
    const auto position = static_cast<std::size_t>(selector.number - (is_array ? type->key->lo : 0));
    part = &part->items.at(position);
    type = is_array ? type->element.get() : type->fields[position].get();
  }
  return *part;
}

class Machine {
 public:
  /// The other outcomes of a choice are added to `forks`.
  Machine(const World& world, const State& state, const State* old_state, std::vector<Machine>* forks)
      : world_(&world), before_(&state), old_state_(old_state), forks_(forks) {}

  void call(const Routine& routine, const Node& code, Values arguments) {
    arguments.resize(routine.locals.size());
    thread_.frames.push_back({&routine, std::move(arguments), {}});
    frame().tasks.reserve(8);
    begin(code);
  }

  void resume(const Instance& instance) {
    thread_ = std::move(changed_state().unfinished.extract(instance).mapped());
    deliver({});
  }

  Status run() {
    while (status_ == Status::Running) {
      advance();
    }
    return status_;
  }

  [[nodiscard]] const Value& result() const { return result_; }

  Path take_path(const Instance& instance) {
    if (status_ == Status::Cut || status_ == Status::Failed) {
      return {status_ == Status::Cut ? End::Cut : End::Failed, faults_, {}, cut_reason_, picks_};
    }
    if (status_ == Status::Paused) {
      forget_dead_locals(thread_);
      changed_state().unfinished[instance] = std::move(thread_);
    }
    renumber_ranks(model(), changed_state());
    return {End::Done, faults_, std::move(changed_state()), {}, picks_};
  }

 private:
  [[nodiscard]] const Model& model() const { return *world_->model; }
  [[nodiscard]] const State& state() const { return changed_ ? *changed_ : *before_; }
  Frame& frame() { return thread_.frames.back(); }

  State& changed_state() {
    if (!changed_) {
      changed_ = *before_;
    }
    return *changed_;
  }

  void begin(const Node& node) {
    reads_old_ = reads_old_ || node.op == Op::Old;
    frame().tasks.push_back({&node, {}});
  }

  Values end_task() {
    Values operands = std::move(frame().tasks.back().operands);
    frame().tasks.pop_back();
    return operands;
  }

  void deliver(Value value) {
    while (!thread_.frames.empty() && frame().tasks.empty()) {
      thread_.frames.pop_back();
    }
    if (thread_.frames.empty()) {
      result_ = std::move(value);
      status_ = Status::Finished;
    } else {
      frame().tasks.back().operands.push_back(std::move(value));
    }
  }

  void go_on_if(bool condition, Status otherwise) {
    if (condition) {
      deliver({});
    } else {
      status_ = otherwise;
    }
  }

  void cut(const std::string& reason) {
    status_ = Status::Cut;
    cut_reason_ = reason;
  }

  /// Lets a copy of this machine `take` each of the options, and drops the original.
  template <typename Options, typename Take>
  void fork(const Options& options, const Take& take) {
    for (const auto& option : options) {
      forks_->push_back(*this);
      take(forks_->back(), option);
    }
    status_ = Status::Dropped;
  }

  void advance() {
    const Node& node = *frame().tasks.back().node;
    const std::size_t done = frame().tasks.back().operands.size();
    switch (node.op) {
      case Op::And:
      case Op::Or:
      case Op::Implies:
      case Op::Conditional:
      case Op::If:
        return done == 0 ? begin(node.children[0]) : branch(node, end_task()[0].number != 0);
      case Op::All:
      case Op::Any:
      case Op::Count:
      case Op::Sum:
      case Op::For:
        return done == 0 ? begin(node.children[0]) : next_turn(node, done - 1);
      case Op::Choose:
      case Op::FairChoose:
        return done == 0 ? begin(node.children[0]) : choose(node, end_task()[0].items);
      case Op::Either:
        end_task();
        return fork(node.children, [](Machine& copy, const Node& block) { copy.begin(block); });
      case Op::Note:
        end_task();
        return deliver({});
      default:
        return done < node.children.size() ? begin(node.children[done]) : apply(node, end_task());
    }
  }

  void branch(const Node& node, bool condition) {
    if (node.op == Op::Conditional || node.op == Op::If) {
      begin(node.children[condition ? 1 : 2]);
    } else if (condition == (node.op == Op::Or)) {
      deliver({node.op == Op::And ? 0 : 1});
    } else {
      begin(node.children[1]);
    }
  }

  void next_turn(const Node& node, std::size_t turn) {
    const Values& domain = frame().tasks.back().operands[0].items;
    if (turn == domain.size()) {
      return apply(node, end_task());
    }
    frame().locals[node.index()] = domain[turn];
    begin(node.children[1]);
  }

  void choose(const Node& node, const Values& domain) {
    fork(domain, [&](Machine& copy, const Value& value) {
      copy.frame().locals[node.index()] = value;
      if (node.op == Op::FairChoose) {
        copy.picks_[&node] = value.number;
      }
      copy.begin(node.children[1]);
    });
  }

  void apply(const Node& node, Values operands) {
    switch (node.op) {
      case Op::Symbol:
        return deliver(world_->symbols[node.index()]);
      case Op::Read:
        return deliver(read(node.children[0], operands[0].items));
      case Op::Old:
        reads_old_ = false;
        return deliver(operands[0]);
      case Op::Call: {
        const Routine& callee = model().functions[node.index()].code;
        return call(callee, callee.body, std::move(operands));
      }
      case Op::Return:
        frame().tasks.clear();
        return deliver(operands.empty() ? Value{} : operands[0]);
      case Op::Fresh:
        return fresh(*node.type);
      case Op::Let:
      case Op::Var:
      case Op::Assign:
      case Op::Update:
      case Op::Insert:
      case Op::Remove:
      case Op::Push:
      case Op::Pop:
      case Op::Clear:
      case Op::Stop:
        return change(node, target(node.children[0], operands[0].items), operands.back());
      case Op::Start:
        return start_timer(node, operands);
      case Op::Require:
        return go_on_if(operands[0].number != 0, Status::Dropped);
      case Op::Assert:
        return go_on_if(operands[0].number != 0, Status::Failed);
      case Op::Yield:
        status_ = Status::Paused;
        return;
      case Op::Inject:
        return inject(node.index());
      case Op::Restart:
        return restart(node.index(), operands);
      case Op::Bound:
        return cut(node.text);
      case Op::SetAlarm:
        thread_.alarm = operands[0].number;
        return go_on_if(thread_.alarm >= 0, Status::Failed);
      case Op::Wake:
        return go_on_if(std::exchange(thread_.alarm, timer_stopped) == 0, Status::Dropped);
      default:
        if (std::optional<Value> value = compute(node, std::move(operands))) {
          return deliver(std::move(*value));
        }
        status_ = Status::Failed;
    }
  }

  const Value& read(const Node& place, const Values& selectors) {
    if (place.op == Op::Local) {
      return target(place, selectors);
    }
    const State& source = reads_old_ ? *old_state_ : state();
    return select(source.variables[place.index()], *model().variables[place.index()].type, selectors);
  }

  Value& target(const Node& place, const Values& selectors) {
    if (place.op == Op::Local) {
      return select(frame().locals[place.index()], *frame().routine->locals[place.index()], selectors);
    }
    return select(changed_state().variables[place.index()], *model().variables[place.index()].type,
                  selectors);
  }

  void change(const Node& node, Value& changed, const Value& operand) {
    Values& items = changed.items;
    switch (node.op) {
      case Op::Insert:
        std::erase(items, operand);
        items.insert(std::ranges::lower_bound(items, operand), operand);
        break;
      case Op::Remove:
        std::erase(items, operand);
        break;
      case Op::Push:
        if (items.size() == node.children[0].type->capacity) {
          return cut("full queue");
        }
        items.push_back(operand);
        break;
      case Op::Pop:
        if (items.empty()) {
          status_ = Status::Failed;
          return;
        }
        items.erase(items.begin());
        break;
      case Op::Clear:
      case Op::Stop:
        changed = default_value(*node.children[0].type);
        break;
      default:
        changed = operand;
    }
    deliver({});
  }

  void start_timer(const Node& node, const Values& operands) {
    fork(numbers_between(operands[1].number, operands.back().number),
         [&](Machine& copy, const Value& duration) {
           copy.target(node.children[0], operands[0].items) = duration;
           copy.go_on_if(duration.number >= 0, Status::Failed);
         });
  }

  /// A budget that the total cannot exceed is not counted, so that states do not differ by it.
  void inject(std::size_t fault) {
    faults_.insert(fault);
    State& next = changed_state();
    const bool has_total = model().has_fault_total();
    const bool has_own = !has_total || model().budget_of(fault) < model().fault_total.value();
    go_on_if((!has_total || next.faults_spent++ < model().fault_total.value()) &&
                 (!has_own || next.fault_budgets[fault]-- > 0),
             Status::Dropped);
  }

  void fresh(const Type& type) {
    const Values identities = type.kind == Kind::Ordered ? next_rank(model(), state(), thread_, type)
                                                         : free_identities(model(), state(), thread_, type);
    if (identities.empty()) {
      return cut("no fresh " + type.name);
    }
    fork(identities, [](Machine& copy, const Value& identity) { copy.deliver(identity); });
  }

  /// `index` is empty for a component with a single instance.
  void restart(std::size_t component, const Values& index) {
    State& next = changed_state();
    for (std::size_t i = 0; i < model().variables.size(); ++i) {
      const Variable& variable = model().variables[i];
      if (variable.component == component) {
        select(next.variables[i], *variable.type, index) = initial_value(*world_, variable, index);
      }
    }
    std::erase_if(next.unfinished, [&](const auto& entry) {
      const Instance& instance = entry.first;
      return instance.action->code.component == component &&
             (index.empty() || instance.arguments[0] == index[0]);
    });
    status_ = Status::Finished;
  }

  const World* world_;
  const State* before_;
  const State* old_state_;
  std::vector<Machine>* forks_;
  std::optional<State> changed_;
  Thread thread_;
  Status status_ = Status::Running;
  bool reads_old_ = false;
  std::set<std::size_t> faults_;
  std::string cut_reason_;
  Picks picks_;
  Value result_;
};

std::vector<Path> run_all(std::vector<Machine>& machines, const Instance& instance) {
  std::vector<Path> paths;
  for (std::size_t runs = 0; !machines.empty(); ++runs) {
    if (runs == most_runs_for_one_step) {
      throw TooManyPaths{};
    }
    Machine machine = std::move(machines.back());
    machines.pop_back();
    if (machine.run() != Status::Dropped) {
      paths.push_back(machine.take_path(instance));
    }
  }
  return paths;
}

}  // namespace

std::optional<Value> evaluate(const World& world, const Routine& routine, const Node& code,
                              const Values& arguments, const State& state, const State* old_state) {
  Machine machine(world, state, old_state, nullptr);
  machine.call(routine, code, arguments);
  return machine.run() == Status::Finished ? std::optional(machine.result()) : std::nullopt;
}

std::vector<Path> run_init(const World& world) {
  const Model& model = *world.model;
  State state;
  for (std::size_t fault = 0; fault < model.fault_budgets.size(); ++fault) {
    state.fault_budgets.push_back(model.budget_of(fault));
  }
  for (const Variable& variable : model.variables) {
    Value instances;
    for (const Values& index : bindings(variable.initialiser)) {
      instances.items.push_back(initial_value(world, variable, index));
    }
    state.variables.push_back(model.index_of(variable.component) ? instances : instances.items[0]);
  }
  std::vector<Machine> machines;
  machines.emplace_back(world, state, nullptr, &machines).call(model.init, model.init.body, {});
  return run_all(machines, {});
}

std::vector<Path> run_step(const World& world, const Instance& instance, const State& state) {
  std::vector<Machine> machines;
  if (state.unfinished.contains(instance)) {
    machines.emplace_back(world, state, nullptr, &machines).resume(instance);
    return run_all(machines, instance);
  }
  const Action& action = *instance.action;
  const std::optional<Value> enabled = evaluate(world, action.code, action.guard, instance.arguments, state);
  if (!enabled) {
    return {{.end = End::Failed}};
  }
  if (enabled->number != 0) {
    machines.emplace_back(world, state, nullptr, &machines)
        .call(action.code, action.code.body, instance.arguments);
  }
  return run_all(machines, instance);
}

}  // namespace harness::naive
