// What goes around the IR's functions, mirroring the interpreted half of checker/explore/expander.cpp.
//
// `expand` calls groups of instances. For each instance a group calls `stepN`, which runs action N's guard
// and then `pathsN`, which runs its body once for each path. All of them return 0 to end the expansion early.
#include "checker/native/entry_points.h"

#include <vector>

#include "checker/explore/step.h"
#include "checker/native/assembly.h"
#include "checker/native/functions.h"
#include "checker/native/native_code.h"
#include "model/base/limits.h"

namespace trawl::checker {
namespace {

/// Up to these many words are kept on the stack, from where LLVM can move them to registers.
constexpr std::size_t most_local_state_words = 2;
constexpr std::size_t most_local_scratch_words = 8;
/// Up to these many words are copied and compared one by one. `memcpy` and `memcmp` read several at once, and
/// so must wait for the writes of single words just before.
constexpr std::size_t most_unrolled_words = 16;
/// In IR instructions. LLVM's time grows faster than the size of a function.
constexpr std::size_t group_size = 1000;

constexpr std::string_view expand_parameters = "i64* %workspace, i64* %before";
constexpr std::string_view expand_signature = "(i64* %workspace, i64* noalias readonly %before) nounwind";

std::uint64_t advance_choices(Workspace* workspace) noexcept {
  return workspace->choices->advance() ? 1 : 0;
}

std::string parameters_named(std::size_t count) {
  std::string text;
  for (std::size_t parameter = 0; parameter < count; ++parameter) {
    text += fmt::format(", i64 %p{}", parameter);
  }
  return text;
}

class ModuleWriter {
 public:
  ModuleWriter(const ir::Program& program, const Plan& plan)
      : program_(program), plan_(plan), words_(program.state_words()) {}

  std::string write() {
    emit_functions(out_, program_, plan_);
    out_.line("declare void @llvm.memcpy.p0i64.p0i64.i64(i64*, i64*, i64, i1)");
    out_.line("declare i32 @memcmp(i64*, i64*, i64) nounwind");
    write_commit("commit", is_state_local() ? "alwaysinline" : "noinline");
    write_commit("commit_rare", "noinline cold");
    write_finish();
    std::vector<std::size_t> ordinary;
    std::vector<std::size_t> clock;
    for (std::size_t action = 0; action < program_.actions.size(); ++action) {
      write_paths(action);
      write_step(action);
      (program_.actions[action].role == ir::ActionRole::Clock ? clock : ordinary).push_back(action);
    }
    if (plan_.steps_singly) {
      write_single_steps();
    } else {
      write_expand("expand", ordinary);
    }
    write_expand("tick", clock);
    for (const ir::FunctionId condition : plan_.conditions) {
      write_evaluate(condition);
    }
    return out_.take_text();
  }

 private:
  [[nodiscard]] bool is_state_local() const { return words_ <= most_local_state_words; }

  void end_function() { out_.line("br label %done\ndone:\nret i64 1\nabort:\nret i64 0\n}}"); }
  void abort_if_zero(const Value& status) {
    out_.leave_if(out_.value("icmp eq i64 {}, 0", status), "%abort");
  }
  Value successor_in_record() {
    return out_.word_at(out_.load_field(offsetof(Workspace, cursor), "i64*"), "1");
  }

  Value load_word(const Value& state, std::size_t word) {
    return out_.value("load i64, i64* {}", out_.word_at(state, std::to_string(word)));
  }

  void copy_state(const Value& to, const Value& from) {
    if (words_ <= most_unrolled_words) {
      for (std::size_t word = 0; word < words_; ++word) {
        const Value bits = load_word(from, word);
        out_.line("store i64 {}, i64* {}", bits, out_.word_at(to, std::to_string(word)));
      }
      return;
    }
    out_.line("call void @llvm.memcpy.p0i64.p0i64.i64(i64* align 8 {}, i64* align 8 {}, i64 {}, i1 false)",
              to, from, words_ * sizeof(ir::Word));
  }

  Value stack_words(std::size_t count) {
    return out_.value("bitcast [{0} x i64]* {1} to i64*", count,
                      out_.value("alloca [{} x i64], align 8", count));
  }

  Value scratch() {
    const std::size_t words = model::words_for(program_.scratch_bits);
    if (words > most_local_scratch_words) {
      return out_.load_field(offsetof(Workspace, scratch), "i64*");
    }
    Value local = stack_words(words);
    for (std::size_t word = 0; word < words; ++word) {
      out_.line("store i64 0, i64* {}", out_.word_at(local, std::to_string(word)));
    }
    return local;
  }

  Value call(ir::FunctionId function, std::string_view state, std::string_view old, const Value& scratch,
             const std::string& arguments) {
    return out_.value("call {{i64, i64}} @f{}(i64* %workspace, i64* {}, i64* {}, i64* {}{})", function, state,
                      old, scratch, arguments);
  }

  /// Goes to `done` for a path that ended Done, to `dropped`, or to %abort; and on for a cut or a failure.
  Value sort_by_ending(const Value& pair, std::string_view done, std::string_view dropped) {
    Value how = out_.value("extractvalue {{i64, i64}} {}, 1", pair);
    const Value stopped_short = out_.new_name();
    out_.line("switch i64 {}, label {} [i64 {}, label {} i64 {}, label {} i64 {}, label %abort]", how,
              stopped_short, ending::returned, done, ending::dropped, dropped, ending::interrupted);
    out_.start_block(stopped_short);
    return how;
  }

  /// Labels the step at the cursor and moves on.
  void write_commit(std::string_view name, std::string_view attributes) {
    out_.line("define internal i64 @{}(i64* %workspace, i64 %label) nounwind {} {{", name, attributes);
    const Value cursor = out_.load_field(offsetof(Workspace, cursor), "i64*");
    out_.line("store i64 %label, i64* {}", cursor);
    const Value next = out_.word_at(cursor, std::to_string(words_ + 1));
    out_.line("store i64* {}, i64** {}", next, out_.field(offsetof(Workspace, cursor), "i64*"));
    const Value has_room =
        out_.value("icmp ne i64* {}, {}", next, out_.load_field(offsetof(Workspace, limit), "i64*"));
    out_.line("br i1 {}, label %done, label %full, !prof !{{!\"branch_weights\", i32 1000, i32 1}}\nfull:",
              has_room);
    abort_if_zero(out_.value("call i64 {}(i64* %workspace)",
                             out_.load_field(offsetof(Workspace, drain), "i64 (i64*)*")));
    end_function();
  }

  Value is_changed() {
    if (words_ > most_unrolled_words) {
      const Value order =
          out_.value("call i32 @memcmp(i64* %before, i64* %after, i64 {})", words_ * sizeof(ir::Word));
      return out_.value("icmp ne i32 {}, 0", order);
    }
    Value difference = "0";
    for (std::size_t word = 0; word < words_; ++word) {
      const Value before = load_word("%before", word);
      const Value after = load_word("%after", word);
      difference = out_.value("or i64 {}, {}", difference, out_.value("xor i64 {}, {}", before, after));
    }
    return out_.value("icmp ne i64 {}, 0", difference);
  }

  /// Writes the step for a path that ended Done, if it is wanted.
  void write_finish() {
    out_.line("define internal i64 @finish({}, i64* %after, i64 %label) nounwind {} {{", expand_parameters,
              is_state_local() ? "alwaysinline" : "noinline");
    const Value changed = is_changed();
    Value label = "%label";
    if (observes_unchanged_steps(program_)) {
      const Value end = out_.value("select i1 {}, i64 {}, i64 {}", changed,
                                   static_cast<int>(StepEnd::Changed), static_cast<int>(StepEnd::Unchanged));
      label = out_.value("or i64 %label, {}", end);
    } else {
      out_.leave_if(out_.value("xor i1 {}, true", changed), "%done");
    }
    if (is_state_local()) {
      copy_state(successor_in_record(), "%after");
    }
    abort_if_zero(out_.value("call i64 @commit(i64* %workspace, i64 {})", label));
    end_function();
  }

  void write_paths(std::size_t index) {
    const ir::Action& action = program_.actions[index];
    const ir::Effects& effects = program_.functions[action.body].effects;
    const std::string arguments = parameters_named(action.parameters.types.size());
    out_.line("define internal i64 @paths{}({}, i64 %label{}) nounwind {} {{", index, expand_parameters,
              arguments, plan_.actions[index].copies_body ? "alwaysinline" : "noinline");
    Value after = is_state_local() ? stack_words(words_) : "";
    const Value locals = scratch();
    const Value outcomes = effects.chooses ? stack_words(1) : "";
    if (effects.chooses) {
      out_.line("store i64 0, i64* {}", outcomes);
    }
    out_.line("br label %path\npath:");
    if (!is_state_local()) {
      after = successor_in_record();
    }
    copy_state(after, "%before");
    if (effects.injects) {
      out_.line("store i64 0, i64* {}", out_.field(offsetof(Workspace, injected), "i64"));
    }
    const Value pair = call(action.body, after, "%before", locals, arguments);
    const Value injected = effects.injects ? out_.load_field(offsetof(Workspace, injected), "i64") : "0";
    const Value label = out_.value("or i64 %label, {}", injected);
    // A path that ends early has its site where the marks would be.
    const Value unmarked =
        out_.value("or i64 %label, {}", out_.value("and i64 {}, {}", injected, Step::injected_bit));
    commit_rare(unmarked, sort_by_ending(pair, "%ran", "%next"));
    out_.line("br label %next\nran:");
    out_.set_flag(offsetof(Workspace, actions_ran), index);
    abort_if_zero(out_.value("call i64 @finish({}, i64* {}, i64 {})", expand_parameters, after, label));
    out_.line("br label %next\nnext:");
    if (effects.chooses) {
      out_.leave_if(out_.must_stop(), "%abort");
      const Value more =
          out_.value("call i64 {}(i64* %workspace)", Assembly::callee(&advance_choices, "i64 (i64*)"));
      out_.leave_if(out_.value("icmp eq i64 {}, 0", more), "%done");
      count_outcome(outcomes);
    }
    end_function();
  }

  /// Goes to the next path or, if that would be one too many, aborts with the label at the cursor.
  void count_outcome(const Value& outcomes) {
    const Value count = out_.value("add i64 {}, 1", out_.value("load i64, i64* {}", outcomes));
    out_.line("store i64 {}, i64* {}", count, outcomes);
    out_.leave_if(out_.value("icmp ult i64 {}, {}", count, model::limits::outcomes), "%path");
    out_.line("store i64 %label, i64* {}", out_.load_field(offsetof(Workspace, cursor), "i64*"));
    out_.leave_if("true", "%abort");
  }

  void commit_rare(const Value& label, const Value& how) {
    abort_if_zero(out_.value("call i64 @commit_rare(i64* %workspace, i64 {})",
                             out_.value("or i64 {}, {}", label, how)));
  }

  void write_step(std::size_t index) {
    const ir::Action& action = program_.actions[index];
    const std::string arguments = parameters_named(action.parameters.types.size());
    out_.line("define internal i64 @step{}({}, i64 %label{}) nounwind alwaysinline {{", index,
              expand_parameters, arguments);
    commit_rare("%label", sort_by_ending(call(action.guard, "%before", "%before", scratch(), arguments),
                                         "%run", "%done"));
    out_.line("br label %done\nrun:");
    abort_if_zero(out_.value("call i64 @paths{}({}, i64 %label{})", index, expand_parameters, arguments));
    end_function();
  }

  void call_step(std::size_t action, const Value& label, const std::string& arguments) {
    abort_if_zero(out_.value("call i64 @step{}({}, i64 {}{})", action, expand_parameters, label, arguments));
  }

  void call_instance(ir::InstanceId instance) {
    std::string arguments;
    for (const std::int64_t argument : program_.instances[instance].arguments) {
      arguments += fmt::format(", i64 {}", argument);
    }
    call_step(program_.instances[instance].action,
              std::to_string(Step::label(instance, StepEnd::Changed, false, 0)), arguments);
  }

  /// Counts through the bindings, and works out each argument from the count.
  void loop_over_instances(std::size_t index) {
    const ir::Action& action = program_.actions[index];
    const std::size_t count = action.parameters.binding_count();
    const Value before = out_.new_name();
    const Value head = out_.new_name();
    const Value tail = out_.new_name();
    const Value next = out_.new_name();
    out_.line("br label {}", before);
    out_.start_block(before);
    out_.line("br label {}", head);
    out_.start_block(head);
    const Value number = out_.value("phi i32 [0, {}], [{}, {}]", before, next, tail);
    std::string arguments;
    std::size_t stride = count;
    for (const ir::Type* type : action.parameters.types) {
      stride /= type->count();
      const Value digit =
          out_.value("urem i32 {}, {}", out_.value("udiv i32 {}, {}", number, stride), type->count());
      arguments += ", i64 " + out_.value("add i64 {}, {}", out_.value("zext i32 {} to i64", digit), type->lo);
    }
    const Value instance =
        out_.value("zext i32 {} to i64", out_.value("add i32 {}, {}", number, action.first_instance));
    call_step(index, out_.value("shl i64 {}, {}", instance, Step::instance_shift), arguments);
    out_.line("br label {}", tail);
    out_.start_block(tail);
    out_.line("{} = add i32 {}, 1", next, number);
    out_.leave_if(out_.value("icmp ult i32 {}, {}", next, count), head);
  }

  void start_group() {
    out_.line("define internal i64 @group{}{} noinline {{", group_count_++, expand_signature);
    group_fill_ = 0;
  }

  void make_room_in_group(std::size_t size) {
    if (group_fill_ >= group_size) {
      end_function();
      start_group();
    }
    group_fill_ += size;
  }

  void write_expand(std::string_view name, const std::vector<std::size_t>& actions) {
    const std::size_t first_group = group_count_;
    start_group();
    for (const std::size_t index : actions) {
      const ir::Action& action = program_.actions[index];
      const Plan::Action& plan = plan_.actions[index];
      const std::size_t count = action.parameters.binding_count();
      for (ir::InstanceId number = 0; plan.copies_guard && number < count; ++number) {
        make_room_in_group(plan.size);
        call_instance(action.first_instance + number);
      }
      if (!plan.copies_guard && count != 0) {
        make_room_in_group(plan.size);
        loop_over_instances(index);
      }
    }
    end_function();
    out_.line("define i64 @{}{} {{", name, expand_signature);
    for (std::size_t group = first_group; group < group_count_; ++group) {
      abort_if_zero(out_.value("call i64 @group{}({})", group, expand_parameters));
    }
    end_function();
  }

  std::string load_arguments(std::size_t count) {
    std::string arguments;
    for (std::size_t index = 0; index < count; ++index) {
      arguments += ", i64 " + load_word("%arguments", index);
    }
    return arguments;
  }

  void write_single_steps() {
    constexpr std::string_view pointer = "i64 (i64*, i64*, i64, i64*)*";
    std::string table;
    for (std::size_t index = 0; index < program_.actions.size(); ++index) {
      out_.line("define internal i64 @single{}({}, i64 %label, i64* %arguments) nounwind {{", index,
                expand_parameters);
      call_step(index, "%label", load_arguments(program_.actions[index].parameters.types.size()));
      end_function();
      table += fmt::format("{}{} @single{}", table.empty() ? "" : ", ", pointer, index);
    }
    out_.line("@steps = constant [{} x {}] [{}]", program_.actions.size(), pointer, table);
  }

  void write_evaluate(ir::FunctionId condition) {
    out_.line(
        "define i64 @evaluate{}(i64* %workspace, i64* noalias readonly %state, i64* noalias readonly %old, "
        "i64* %arguments) nounwind {{",
        condition);
    const Value locals = scratch();
    const std::string arguments = load_arguments(program_.functions[condition].parameter_count);
    const Value pair = call(condition, "%state", "%old", locals, arguments);
    sort_by_ending(pair, "%done", "%abort");
    out_.line("ret i64 {}\nabort:\nret i64 {}\ndone:", static_cast<int>(Truth::Failed),
              static_cast<int>(Truth::Interrupted));
    const Value holds = out_.value("icmp ne i64 {}, 0", out_.value("extractvalue {{i64, i64}} {}, 0", pair));
    out_.line("ret i64 {}\n}}", out_.value("zext i1 {} to i64", holds));
  }

  const ir::Program& program_;
  const Plan& plan_;
  std::size_t words_;
  Assembly out_;
  std::size_t group_count_ = 0;
  std::size_t group_fill_ = 0;
};

}  // namespace

std::string emit_module(const ir::Program& program, const Plan& plan) {
  return ModuleWriter(program, plan).write();
}

}  // namespace trawl::checker
