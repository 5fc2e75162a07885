#include "live/proxy/session.h"

namespace trawl::live {

void Session::note_look(const std::string& request) {
  constexpr int polling_repeats = 5;
  is_polling = is_polling || (!request.empty() && ++repeats[request] >= polling_repeats);
  has_stirred = has_stirred || !is_polling;
}

void Session::note_change() {
  repeats.clear();
  is_polling = false;
  has_stirred = true;
}

void Session::record(JournalEntry entry) {
  const auto repeats_it = [&](const JournalEntry& earlier) {
    return earlier.write && earlier.actor == entry.actor && earlier.write->verb == entry.write->verb &&
           earlier.write->object == entry.write->object && earlier.write->error == entry.write->error;
  };
  // A loop may go through several refusals.
  for (auto earlier = journal.rbegin();
       entry.write && !entry.write->error.empty() && earlier != journal.rend() && earlier->write &&
       !earlier->write->error.empty();
       ++earlier) {
    if (repeats_it(*earlier)) {
      ++earlier->times;
      return;
    }
  }
  journal.push_back(std::move(entry));
}

std::string actor_name(const Copy& copy) {
  return copy.number == 0 ? "controller" : "controller " + std::to_string(copy.number + 1);
}

}  // namespace trawl::live
