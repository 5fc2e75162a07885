// Turns a timed property into an invariant of the model and an observer.
#pragma once

#include "model/types/tree.h"

namespace trawl::typed {

/// Adds an observer for a `within` or a rate, and returns the invariant that it breaks when the property
/// does.
///
/// The observer has a timer, and may start it at any moment at which a window of the property opens, so one
/// timer serves for all windows. That timer lets time pass where the model alone would be quiescent, which is
/// why the observer gets a search of its own.
Property add_monitor(Model& model, const Property& timed);

}  // namespace trawl::typed
