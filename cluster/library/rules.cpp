#include "cluster/library/rules.h"

#include <algorithm>
#include <string_view>

#include "cluster/embedded/models.h"
#include "model/functions.h"
#include "model/interpreter/interpreter.h"

namespace trawl::cluster::library {
namespace {

template <typename... Scalars>
std::int64_t call(std::string_view name, Scalars... arguments) {
  static const model::PureFunctions functions(
      *std::ranges::find(model_files(), "library/calls.trawl", &Source::path));
  thread_local model::Interpreter interpreter(functions.program());
  return functions.call(interpreter, name, {static_cast<std::int64_t>(arguments)...});
}

}  // namespace

std::int64_t rounded_down(Amount amount, std::int64_t total) {
  return call("call_rounded_down", amount.value, amount.is_percent, total);
}

std::int64_t deployment_surge(Amount max_surge, std::int64_t replicas) {
  return call("call_deployment_surge", max_surge.value, max_surge.is_percent, replicas);
}

std::int64_t deployment_unavailable(Amount max_surge, Amount max_unavailable, std::int64_t replicas) {
  return call("call_deployment_unavailable", max_surge.value, max_surge.is_percent, max_unavailable.value,
              max_unavailable.is_percent, replicas);
}

std::int64_t stateful_set_unavailable(Amount max_unavailable, std::int64_t replicas) {
  return call("call_stateful_set_unavailable", max_unavailable.value, max_unavailable.is_percent, replicas);
}

bool daemon_set_surges(Amount max_surge) {
  return call("call_daemon_set_surges", max_surge.value, max_surge.is_percent) != 0;
}

std::int64_t daemon_set_pace(Amount max_surge, Amount max_unavailable, std::int64_t nodes) {
  return call("call_daemon_set_pace", max_surge.value, max_surge.is_percent, max_unavailable.value,
              max_unavailable.is_percent, nodes);
}

bool budget_needs_scale(Amount amount, bool is_max_unavailable) {
  return call("call_budget_needs_scale", amount.value, amount.is_percent, is_max_unavailable) != 0;
}

std::int64_t desired_healthy(Amount amount, bool is_max_unavailable, std::int64_t expected) {
  return call("call_desired_healthy", amount.value, amount.is_percent, is_max_unavailable, expected);
}

bool fits_quota(std::int64_t charge, std::int64_t used, std::int64_t hard) {
  return call("call_fits_quota", charge, used, hard) != 0;
}

VolumeMatch match_volume(const VolumeFacts& facts) {
  return static_cast<VolumeMatch>(call("call_match_volume", facts.is_reserved_for_claim, facts.is_free,
                                       facts.is_enough, facts.is_as_asked));
}

}  // namespace trawl::cluster::library
