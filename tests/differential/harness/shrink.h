#pragma once

#include <functional>

#include "tests/differential/harness/tree/tree.h"

namespace harness {

/// Takes out properties, actions, statements and operands for as long as `still_fails` says so of the model.
void shrink(Model& model, const std::function<bool()>& still_fails);

}  // namespace harness
