// Finds what an installer waits for in vain: an object that needs another which is not there in its stage.
#pragma once

#include <cstdint>
#include <vector>

#include "cluster/apply/needs.h"
#include "cluster/apply/release.h"

namespace trawl::cluster::apply {

struct StuckWait {
  enum class Lack : std::uint8_t {
    /// A later stage makes the object.
    Object,
    /// The object is there from the old release, and a later stage adds the key.
    Key,
    /// An earlier phase had the object as a hook, and deleted it.
    DeletedHook,
    /// The object is a hook of other events.
    IdleHook,
    /// The waiter is a claim that binds only when a pod uses it.
    Consumer,
    /// Likewise, unless its class, which is not in the input, binds at once.
    PerhapsConsumer,
  };

  Lack lack = Lack::Object;
  const Document* waiter = nullptr;
  ApplyStage stage;
  Need need;
  /// What would end the wait. Null if nothing would.
  const Document* maker = nullptr;
  ApplyStage maker_stage;
  /// False if Helm goes on unless it is given `--wait`.
  bool is_certain = true;
};

/// All of them, by waiter in the order of the input.
std::vector<StuckWait> stuck_waits(const Release& release);

}  // namespace trawl::cluster::apply
