#include "cluster/conform/read/events.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "cluster/conform/history/limits.h"
#include "cluster/conform/read/documents.h"

namespace trawl::cluster::conform {
namespace {

constexpr std::int64_t second = 1'000'000;
constexpr std::string_view merged_mark = "(combined from similar events): ";
/// A merged Event is stamped when it leaves its queue, and a kubelet's when the kubelet has heard.
constexpr std::int64_t merging_delay = 15 * second;
constexpr std::int64_t kubelet_delay = 4 * second;
/// A component drops its Events about an object after so many.
constexpr int spam_burst = 25;

YamlField either(const YamlField& preferred, const YamlField& other) {
  return preferred ? preferred : other;
}

/// An Event is stamped a little after the deed, and the stamp is rounded down.
Window window_of(std::optional<std::int64_t> first, std::optional<std::int64_t> last) {
  if (!first || !last) {
    return {};
  }
  return {*first / second * second - second / 2, (*last / second + 1) * second - 1};
}

std::vector<std::string> words_of(const std::string& message) {
  std::istringstream text(message);
  return {std::istream_iterator<std::string>(text), {}};
}

/// Compares without regard to the case of the first letter, which has changed between releases.
std::string word_after(const std::vector<std::string>& words, std::string_view word) {
  for (std::size_t position = 0; position + 1 < words.size(); ++position) {
    std::string lowered = words[position];
    lowered[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(lowered[0])));
    if (lowered == word) {
      return words[position + 1];
    }
  }
  return "";
}

std::optional<int> number_after(const std::vector<std::string>& words, std::string_view word) {
  const std::string text = word_after(words, word);
  int number = 0;
  const bool is_number = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
  return is_number && number >= 0 ? std::optional(number) : std::nullopt;
}

bool is_job_ending(const std::string& reason) {
  return reason == "DeadlineExceeded" || reason == "PodFailurePolicy" ||
         reason == "MaxFailedIndexesExceeded" || reason == "BackoffLimitExceeded";
}

/// One time that something happened.
struct Deed {
  Place place;
  Window window;
  PodWriter actor = PodWriter::Unknown;
  std::string node;
  std::optional<int> from;
  int to = 0;
  /// Of the object that the Event is about.
  std::string uid;
};

/// What happened under one pod's name, which a StatefulSet gives to one pod after another.
struct Life {
  ObjectName owner;
  std::vector<Deed> creations;
  std::vector<Deed> bindings;
  std::vector<Deed> deletions;
  /// The first attempt to schedule it that failed.
  std::optional<Deed> refusal;
};

void sort_by_time(std::vector<Deed>& deeds) {
  std::ranges::stable_sort(deeds, {}, [](const Deed& deed) { return deed.window.closes; });
}

class Reporter {
 public:
  explicit Reporter(History& history) : history_(history) {}

  void take(RecordedEvent report) {
    const bool is_merged = report.message.starts_with(merged_mark);
    if (is_merged) {
      report.message.erase(0, merged_mark.size());
    }
    const bool is_workload = report.subject.kind != "Pod" && report.subject.kind != "Node";
    if (is_workload &&
        ((is_merged && report.count > 1) || (told_[report.subject] += report.count) >= spam_burst)) {
      history_.with_gaps.push_back(report.subject.name);
    }
    lateness_ = is_merged ? merging_delay : report.reason == "Killing" ? kubelet_delay : 0;
    if (is_merged) {
      report.count = 1;
      report.first_time = report.last_time;
    }
    history_.has_quota = history_.has_quota || report.reason == "FailedCreate";
    if (report.subject.kind == "Job" && is_job_ending(report.reason)) {
      history_.job_endings[report.subject].insert(report.reason);
    } else if (!take_deed(report, words_of(report.message))) {
      ++history_.ignored[fmt::format("Events with the reason {}", report.reason)];
    }
  }

  void finish() {
    for (auto& [name, sizes] : sizes_) {
      add_sizes(name, sizes);
    }
    for (auto& [name, life] : lives_) {
      add_life(name, life);
    }
  }

 private:
  /// Only the first and the last time of a repeated Event are known.
  void repeat(const RecordedEvent& report, Deed deed, std::vector<Deed>& deeds) const {
    deed.place = report.place;
    deed.uid = report.subject_uid;
    const int count = std::min(report.count, static_cast<int>(limits::pods) + 1);
    for (int number = 1; number <= count; ++number) {
      deed.window = window_of(number == count && number > 1 ? report.last_time : report.first_time,
                              number == 1 ? report.first_time : report.last_time);
      if (deed.window.opens != Window::dawn) {
        deed.window.opens -= lateness_;
      }
      deeds.push_back(deed);
    }
  }

  Life& life_of(const RecordedEvent& report, const std::string& name) {
    return lives_[{"Pod", report.subject.name_space, name}];
  }

  bool take_deed(const RecordedEvent& report, const std::vector<std::string>& words) {
    if (report.subject.kind == "Pod") {
      return take_pod_deed(report, words);
    }
    const std::string set = word_after(words, "set");
    const std::optional<int> size = number_after(words, "to");
    if (report.reason == "ScalingReplicaSet" && !set.empty() && size) {
      const ObjectName name{"ReplicaSet", report.subject.name_space, set};
      repeat(report, {.from = number_after(words, "from"), .to = *size}, sizes_[name]);
      return true;
    }
    const std::string pod = word_after(words, "pod:") + word_after(words, "pod");
    if (pod.empty() || (report.reason != "SuccessfulCreate" && report.reason != "SuccessfulDelete") ||
        !word_after(words, "claim").empty()) {
      return false;
    }
    Life& life = life_of(report, pod);
    life.owner = report.subject;
    repeat(report, {.actor = PodWriter::Controller},
           report.reason == "SuccessfulCreate" ? life.creations : life.deletions);
    return true;
  }

  bool take_pod_deed(const RecordedEvent& report, const std::vector<std::string>& words) {
    Life& life = life_of(report, report.subject.name);
    const std::string node = word_after(words, "to");
    if (report.reason == "Scheduled" && !node.empty()) {
      repeat(report, {.node = node}, life.bindings);
    } else if (report.reason == "FailedScheduling" && !life.refusal) {
      life.refusal = {report.place, window_of(report.first_time, report.first_time)};
    } else if (report.reason == "Killing" && report.message.starts_with("Stopping container")) {
      repeat(report, {}, life.deletions);
    } else if (report.reason == "Preempted" ||
               (report.reason == "TaintManagerEviction" && report.message.starts_with("Marking"))) {
      repeat(report, {.actor = PodWriter::Outsider}, life.deletions);
    } else {
      return false;
    }
    return true;
  }

  RecordedFact& add(FactKind kind, const ObjectName& name, const Deed& deed) {
    return history_.facts.emplace_back(RecordedFact{
        .kind = kind, .place = deed.place, .window = deed.window, .actor = deed.actor, .object = name});
  }

  /// Within a second, the size that each change starts from tells the order.
  void add_sizes(const ObjectName& set, std::vector<Deed>& sizes) {
    sort_by_time(sizes);
    int size = sizes.front().from.value_or(0);
    const std::string deployment = set.name.substr(0, set.name.rfind('-'));
    if (size != 0 && std::ranges::count(history_.with_gaps, deployment) == 0) {
      RecordedFact& first = add(FactKind::SetSized, set, {.place = sizes.front().place});
      first.size = size;
      first.is_initial = true;
    }
    for (auto next = sizes.begin(); next != sizes.end(); ++next) {
      const auto fitting = std::find_if(next, sizes.end(), [&](const Deed& deed) {
        return deed.from.value_or(size) == size && deed.window.opens <= next->window.closes;
      });
      if (fitting != sizes.end()) {
        std::rotate(next, fitting, fitting + 1);
      } else if (next->to != size) {
        history_.with_gaps.push_back(deployment);
      }
      add(FactKind::SetSized, set, *next).size = size = next->to;
    }
  }

  /// The scheduler tries a new pod within seconds.
  static Deed creation_before(const Deed& attempt) {
    constexpr std::int64_t longest_wait = 3 * second;
    const Window& window = attempt.window;
    return {attempt.place,
            {window.opens == Window::dawn ? Window::dawn : window.opens - longest_wait, window.closes}};
  }

  /// The creations of which the Events were lost are known from what the scheduler did next.
  static void complete_creations(Life& life) {
    if (life.creations.size() == 1 && life.bindings.size() == 1) {
      Window& window = life.creations.front().window;
      window.closes = std::clamp(life.bindings.front().window.closes, window.opens, window.closes);
    }
    if (life.creations.empty() && life.bindings.empty() && life.refusal) {
      life.creations.push_back(creation_before(*life.refusal));
    }
    for (std::size_t number = life.creations.size(); number < life.bindings.size(); ++number) {
      life.creations.push_back(
          creation_before(number == 0 ? life.refusal.value_or(life.bindings[0]) : life.bindings[number]));
    }
    for (Deed& creation : life.creations) {
      creation.actor = PodWriter::Controller;
    }
  }

  /// Takes the deletion of the pod that had the name until `end`. Several components may tell of one.
  static std::optional<Deed> take_deletion(Life& life, std::int64_t start, std::int64_t end) {
    std::optional<Deed> taken;
    for (const PodWriter actor : {PodWriter::Controller, PodWriter::Outsider, PodWriter::Unknown}) {
      const auto found = std::ranges::find_if(life.deletions, [&](const Deed& deed) {
        return deed.actor == actor && deed.window.closes >= start && deed.window.opens <= end;
      });
      if (found != life.deletions.end()) {
        taken = taken.value_or(*found);
        life.deletions.erase(found);
      }
    }
    return taken;
  }

  std::size_t add_pod(const ObjectName& name, const Life& life) {
    const bool is_guess = life.owner.name.empty();
    history_.pods.push_back(
        {.name_space = name.name_space,
         .name = name.name,
         .owner_kind = life.owner.kind,
         .owner_name = is_guess ? name.name.substr(0, name.name.rfind('-')) : life.owner.name});
    return history_.pods.size() - 1;
  }

  void add_life(const ObjectName& name, Life& life) {
    sort_by_time(life.creations);
    sort_by_time(life.bindings);
    sort_by_time(life.deletions);
    const bool is_renewed = life.owner.kind == "StatefulSet" || life.owner.kind.empty();
    complete_creations(life);
    if (life.creations.empty() || (is_renewed && starts_with_deletion(life))) {
      add_old_pod(name, life);
    }
    for (std::size_t number = 0; number < life.creations.size(); ++number) {
      const std::size_t pod = number == 0 || is_renewed ? add_pod(name, life) : history_.pods.size() - 1;
      const Deed& creation = life.creations[number];
      if (number != 0 && !is_renewed) {
        add_second_binding(name, life, number);
        continue;
      }
      add(FactKind::PodCreated, name, creation).index = pod;
      if (number < life.bindings.size()) {
        RecordedFact& binding = add(FactKind::PodBound, name, life.bindings[number]);
        binding.index = pod;
        binding.state.node = life.bindings[number].node;
      }
      const bool is_last = !is_renewed || number + 1 == life.creations.size();
      add_deletion(name, life, is_renewed ? creation.window.opens : Window::dawn,
                   is_last ? nullptr : &life.creations[number + 1]);
    }
  }

  static bool starts_with_deletion(const Life& life) {
    if (life.deletions.empty()) {
      return false;
    }
    const auto deletions = std::ranges::count(life.deletions, PodWriter::Controller, &Deed::actor);
    const std::int64_t deleted = life.deletions.front().window.closes;
    const std::int64_t created = life.creations.front().window.closes;
    // Within one second, only a UID tells a pod that is replaced from one that comes and goes.
    const std::string first = life.bindings.empty() ? "" : life.bindings.front().uid;
    const bool ends_first = !first.empty() && std::ranges::count(life.deletions, first, &Deed::uid) != 0 &&
                            deletions <= std::ssize(life.creations);
    return deleted < created ||
           (deleted == created && !ends_first && deletions >= std::ssize(life.creations) &&
            life.deletions.back().window.closes <= life.creations.back().window.closes);
  }

  /// A generated name is never used again.
  void add_second_binding(const ObjectName& name, const Life& life, std::size_t number) {
    if (number < life.bindings.size() && life.bindings[number].node != life.bindings.front().node) {
      RecordedFact& fact = add(FactKind::PodCorrupted, name, life.bindings[number]);
      fact.index = history_.pods.size() - 1;
      fact.oddity =
          fmt::format("moves from {} to {}", life.bindings.front().node, life.bindings[number].node);
    }
  }

  void add_old_pod(const ObjectName& name, Life& life) {
    const std::size_t pod = add_pod(name, life);
    history_.pods[pod].initial = {.phase = Phase::Running, .is_ready = true};
    add_deletion(name, life, Window::dawn, life.creations.empty() ? nullptr : &life.creations.front());
  }

  /// A pod whose name was used again has been deleted, whether or not an Event says so.
  void add_deletion(const ObjectName& name, Life& life, std::int64_t start, const Deed* successor) {
    std::optional<Deed> deletion =
        take_deletion(life, start, successor == nullptr ? Window::dusk : successor->window.closes);
    if (!deletion && successor != nullptr) {
      deletion = {successor->place, {.closes = successor->window.closes}};
    }
    if (!deletion) {
      return;
    }
    add(FactKind::PodDeleted, name, *deletion).index = history_.pods.size() - 1;
  }

  History& history_;
  /// How much later than usual the Event in hand may have been stamped.
  std::int64_t lateness_ = 0;
  std::map<ObjectName, Life> lives_;
  std::map<ObjectName, std::vector<Deed>> sizes_;
  std::map<ObjectName, std::int64_t> told_;
};

}  // namespace

RecordedEvent read_report(const YamlField& event) {
  const YamlField subject = either(event["regarding"], event["involvedObject"]).required();
  const YamlField first = either(either(event["firstTimestamp"], event["deprecatedFirstTimestamp"]),
                                 either(event["eventTime"], event["metadata"]["creationTimestamp"]));
  const YamlField last = either(either(event["series"]["lastObservedTime"], event["lastTimestamp"]),
                                either(event["deprecatedLastTimestamp"], first));
  const YamlField count = either(event["series"]["count"], either(event["count"], event["deprecatedCount"]));
  const std::string name_space = subject["namespace"].text(event["metadata"]["namespace"].text("default"));
  return {.place = event.place(),
          .name = event["metadata"]["name"].text(),
          .subject = {subject["kind"].text(), name_space, subject["name"].text()},
          .subject_uid = subject["uid"].text(),
          .reason = event["reason"].text(),
          .message = either(event["note"], event["message"]).text(),
          .first_time = read_time(either(first, last)),
          .last_time = read_time(last),
          .count = std::max(count.count(1), 1)};
}

void add_reports(std::vector<RecordedEvent> reports, History& history) {
  std::map<std::tuple<ObjectName, std::string, std::string, std::string>, std::size_t> last_versions;
  const auto key_of = [](const RecordedEvent& report) {
    const bool is_merged = report.message.starts_with(merged_mark);
    return std::tuple(report.subject, report.name, report.reason, is_merged ? "" : report.message);
  };
  for (std::size_t position = 0; position < reports.size(); ++position) {
    last_versions[key_of(reports[position])] = position;
  }
  Reporter reporter(history);
  for (std::size_t position = 0; position < reports.size(); ++position) {
    if (last_versions.at(key_of(reports[position])) == position) {
      reporter.take(std::move(reports[position]));
    } else {
      ++history.ignored["repeats"];
    }
  }
  reporter.finish();
  history.lists_all_pods = false;
}

}  // namespace trawl::cluster::conform
