#include "live/plug_in/jq.h"

#include <future>

extern "C" {
#include <jq.h>
}

namespace trawl::live {
namespace {

constexpr std::chrono::seconds longest_run(10);
constexpr std::size_t most_outputs = 100'000;

/// Frees the value.
std::string text_of(jv value) {
  const jv string = jv_get_kind(value) == JV_KIND_STRING ? value : jv_dump_string(value, 0);
  std::string text = jv_string_value(string);
  jv_free(string);
  return text;
}

class CompiledFilter final : public JqFilter {
 public:
  explicit CompiledFilter(const std::string& program) {
    if (!state_) {
      throw std::bad_alloc();
    }
    const auto keep_first = [](void* first, jv message) {
      std::string& kept = *static_cast<std::string*>(first);
      const std::string text = text_of(message);
      kept = kept.empty() ? text : kept;
    };
    jq_set_error_cb(state_.get(), keep_first, &first_error_);
    // libjq asserts that these are set when a program imports a module.
    jq_set_attr(state_.get(), jv_string("JQ_ORIGIN"), jv_string("."));
    jq_set_attr(state_.get(), jv_string("JQ_LIBRARY_PATH"), jv_array());
    if (jq_compile(state_.get(), program.c_str()) == 0) {
      throw JqError(first_error_);
    }
  }

  std::vector<std::string> run(const std::string& input) override {
    std::future<std::vector<std::string>> outputs =
        std::async(std::launch::async, [&] { return outputs_for(input); });
    if (outputs.wait_for(longest_run) == std::future_status::timeout) {
      jq_halt(state_.get(), jv_invalid(), jv_invalid());
      throw JqError("it does not end");
    }
    return outputs.get();
  }

 private:
  std::vector<std::string> outputs_for(const std::string& input) {
    jq_start(state_.get(), jv_parse_sized(input.data(), static_cast<int>(input.size())), 0);
    std::vector<std::string> outputs;
    while (outputs.size() < most_outputs) {
      const jv output = jq_next(state_.get());
      if (jv_is_valid(output) != 0) {
        outputs.push_back(text_of(jv_dump_string(output, 0)));
      } else if (jv_invalid_has_msg(jv_copy(output)) != 0) {
        throw JqError(text_of(jv_invalid_get_msg(output)));
      } else if (jq_halted(state_.get()) != 0) {
        throw JqError("it halts");
      } else {
        return outputs;
      }
    }
    throw JqError("it does not end");
  }

  std::string first_error_;
  std::unique_ptr<jq_state, void (*)(jq_state*)> state_{jq_init(),
                                                        [](jq_state* state) { jq_teardown(&state); }};
};

}  // namespace

void trawl_compile_jq(const std::string& program, std::unique_ptr<JqFilter>& made) {
  made = std::make_unique<CompiledFilter>(program);
}

}  // namespace trawl::live
