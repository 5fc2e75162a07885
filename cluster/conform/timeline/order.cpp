// Turns windows, streams and the order of each object's changes into what each event must wait for.
#include <algorithm>
#include <numeric>

#include "cluster/conform/timeline/draft.h"

namespace trawl::cluster::conform {
namespace {

/// How many writes a controller may still make on the strength of a spec that has been changed.
constexpr std::size_t stale_writes = 3;

using Links = std::optional<std::size_t> Event::*;

void link_objects(std::vector<Event>& events) {
  std::map<std::pair<What, std::size_t>, std::size_t> last;
  for (std::size_t number = 0; number < events.size(); ++number) {
    Event& event = events[number];
    const auto [entry, is_first] =
        last.emplace(std::pair(event.is_about_pod() ? What::Created : event.what, event.object), number);
    if (!is_first) {
      event.previous = entry->second;
      events[entry->second].following = number;
      entry->second = number;
    }
  }
}

void link_in_turn(std::vector<Event>& events, const std::vector<std::size_t>& numbers) {
  for (std::size_t position = 1; position < numbers.size(); ++position) {
    events[numbers[position]].predecessor = numbers[position - 1];
  }
}

/// Windows order the streams that were merged. The others were read in their own order.
void link_streams(std::vector<Event>& events) {
  std::map<std::size_t, std::vector<std::size_t>> streams;
  for (std::size_t number = 0; number < events.size(); ++number) {
    if (events[number].stream && events[number].window.closes == Window::dusk) {
      streams[events[number].stream.value_or(0)].push_back(number);
    }
  }
  for (auto& [stream, numbers] : streams) {
    std::ranges::stable_sort(numbers, {}, [&](std::size_t number) { return events[number].place.line; });
    link_in_turn(events, numbers);
  }
}

/// Requests that overlap in time are ordered by the versions that they made, unless those come from two
/// counters.
void link_versions(std::vector<Event>& events) {
  std::vector<std::size_t> numbers;
  for (std::size_t number = 0; number < events.size(); ++number) {
    if (events[number].version) {
      numbers.push_back(number);
    }
  }
  std::ranges::stable_sort(numbers, {}, [&](std::size_t number) { return events[number].version; });
  const auto contradicts = [&](std::size_t earlier, std::size_t later) {
    return events[later].window.closes < events[earlier].window.opens;
  };
  if (std::ranges::adjacent_find(numbers, contradicts) != numbers.end()) {
    return;
  }
  link_in_turn(events, numbers);
  for (std::size_t position = numbers.size(); position > 1; --position) {
    Window& earlier = events[numbers[position - 2]].window;
    earlier.closes =
        std::max(std::min(earlier.closes, events[numbers[position - 1]].window.closes), earlier.opens);
  }
}

std::int64_t time_of(const std::vector<Event>& events, std::size_t first, What what) {
  for (std::optional<std::size_t> next = first; next; next = events[*next].following) {
    if (events[*next].what == what) {
      return events[*next].window.closes;
    }
  }
  return Window::dusk;
}

/// Pods of one ReplicaSet that appear in the same second are alike but for their fates, so it is enough to
/// try the order in which those that are needed first come first.
void link_twins(Timeline& timeline) {
  std::vector<Event>& events = timeline.events;
  std::map<std::tuple<std::int64_t, std::int64_t, std::optional<std::size_t>>, std::vector<std::size_t>>
      twins;
  for (std::size_t number = 0; number < events.size(); ++number) {
    const Event& event = events[number];
    if (event.what == What::Created && event.actor == PodWriter::Controller) {
      twins[{event.window.opens, event.window.closes, timeline.pods[event.object].revision}].push_back(
          number);
    }
  }
  for (auto& [kind, numbers] : twins) {
    std::ranges::stable_sort(numbers, {}, [&](std::size_t number) {
      return std::pair(time_of(events, number, What::Deleted), time_of(events, number, What::Bound));
    });
    link_in_turn(events, numbers);
  }
}

void sort_events(std::vector<Event>& events) {
  std::vector<std::size_t> order(events.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t number) {
    return std::pair(events[number].window.closes, events[number].version);
  });
  std::vector<std::size_t> places(events.size());
  std::vector<Event> sorted;
  for (const std::size_t number : order) {
    places[number] = sorted.size();
    sorted.push_back(std::move(events[number]));
  }
  for (Event& event : sorted) {
    for (const Links link : {&Event::previous, &Event::following, &Event::predecessor}) {
      if (std::optional<std::size_t>& other = event.*link) {
        other = places[*other];
      }
    }
  }
  events = std::move(sorted);
}

std::size_t closed_before(const std::vector<Event>& events, const Window& window) {
  const auto end = std::ranges::partition_point(
      events, [&](const Event& event) { return event.window.closes < window.opens; });
  return static_cast<std::size_t>(end - events.begin());
}

void place_acts(Timeline& timeline) {
  for (std::size_t number = 0; number < timeline.acts.size(); ++number) {
    Act& act = timeline.acts[number];
    act.after = closed_before(timeline.events, act.window);
    std::size_t writes = 0;
    for (Event& event : timeline.events) {
      if (timeline.is_for_controller(event) && event.window.opens > act.window.closes &&
          ++writes > stale_writes) {
        event.acts = number + 1;
      }
    }
  }
}

}  // namespace

void order_events(Timeline& timeline) {
  link_objects(timeline.events);
  link_streams(timeline.events);
  link_versions(timeline.events);
  const WorkloadKind kind = timeline.workload.kind;
  if (!timeline.shows_status && kind != WorkloadKind::StatefulSet && kind != WorkloadKind::DaemonSet) {
    link_twins(timeline);
  }
  sort_events(timeline.events);
  for (Event& event : timeline.events) {
    event.after = closed_before(timeline.events, event.window);
  }
  place_acts(timeline);
}

}  // namespace trawl::cluster::conform
