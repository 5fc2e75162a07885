#include "model/interpreter/outcomes.h"

#include <fmt/format.h>

namespace trawl::model {

TooManyOutcomes::TooManyOutcomes(Span step)
    : InputError({step, fmt::format("one step has more than the limit of {} outcomes", limits::outcomes),
                  "its choices multiply: choose among fewer values, or put a 'yield' between them"}) {}

}  // namespace trawl::model
