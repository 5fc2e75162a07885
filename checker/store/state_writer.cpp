#include "checker/store/state_writer.h"

namespace trawl::checker {

StateWriter::StateWriter(StateStore& store, StateCodec& codec)
    : codec_(codec),
      is_tree_(codec.is_tree()),

      batch_(store.rows()) {}

void StateWriter::flush() {
  add_queued();
  batch_.insert();
}

void StateWriter::add_queued() {
  for (const StateKey key : codec_.encode_queue()) {
    batch_.push(key);
    insert_if_full();
  }
}

}  // namespace trawl::checker
