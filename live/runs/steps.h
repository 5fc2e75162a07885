// Carries out the steps of a test.
#pragma once

#include "live/runs/rig.h"

namespace trawl::live {

struct StepProblem {
  ObjectId subject;
  /// It may hold the values of Secrets.
  std::string message;
  Place place;
};

/// Makes an action's change, or sees whether a check is met. Calls `meanwhile` whenever it has to wait.
/// Throws InputError for a kind that the server does not have.
std::optional<StepProblem> take_step(const TestStep& step, Rig& rig, const std::function<void()>& meanwhile);

/// "applies Database db".
std::string action_text(const TestStep& step);

/// Where `object` first fails to have `part`, or nothing. As in kuttl, lists must be of one length.
std::optional<std::string> first_mismatch(const Json& part, const Json& object, const std::string& path = "");

}  // namespace trawl::live
