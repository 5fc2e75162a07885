#include "cluster/scenarios/explain/facts.h"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>
#include <stdexcept>

namespace trawl::cluster::scenarios {
namespace {

// In the order of our enums.
constexpr std::array actor_members{"Nobody",
                                   "User",
                                   "OwningController",
                                   "DeploymentController",
                                   "CronJobController",
                                   "Autoscaler",
                                   "PodScheduler",
                                   "NodeAgent",
                                   "ApiServer",
                                   "TaintController",
                                   "NodeController",
                                   "Partition"};
constexpr std::array verb_members{"Numbers", "Places",    "Begins",   "Creates",   "Binds",
                                  "Starts",  "Completes", "Rejects",  "Deletes",   "Evicts",
                                  "Removes", "Scales",    "Cordons",  "Uncordons", "Disconnects",
                                  "Taints",  "Applies",   "Preempts", "Withholds"};

/// The fields of one record. The members of a set come one after the other.
class Record {
 public:
  explicit Record(std::string note) {
    std::ranges::replace_if(
        note, [](char letter) { return letter == '{' || letter == '}' || letter == ','; }, ' ');
    fields_.str(note);
  }

  /// Empty after the last.
  std::string text() {
    std::string field;
    fields_ >> field;
    return field;
  }

  std::optional<int> optional_number() {
    const std::string field = text();
    return field.empty() || field == "none" ? std::nullopt : std::optional(std::stoi(field));
  }

  int number() { return optional_number().value(); }

  template <typename Enum, typename Members>
  Enum member(const Members& members) {
    const std::string field = text();
    const auto* found = std::ranges::find(members, field);
    if (found == members.end()) {
      throw std::logic_error("a model records a fact with an unknown member: " + field);
    }
    return static_cast<Enum>(found - members.begin());
  }

 private:
  std::istringstream fields_;
};

class RunReader {
 public:
  Run read(const counterexamples::Trace& trace) && {
    for (std::size_t number = 0; number < trace.steps.size(); ++number) {
      if (trace.loop_start == number) {
        run_.loop_start = run_.facts.size();
      }
      for (const std::string& note : trace.steps[number].notes) {
        if (note.starts_with('@')) {
          read(Record(note));
        }
      }
    }
    if (trace.loop_start && !run_.loop_start) {
      run_.loop_start = run_.facts.size();
    }
    return std::move(run_);
  }

 private:
  void read(Record record) {
    const std::string kind = record.text();
    if (kind == "@end") {
      read_end(record);
      return;
    }
    Fact fact{record.member<Actor>(actor_members), record.member<Verb>(verb_members)};
    if (kind == "@pod") {
      fact.kind = ObjectKind::Pod;
      fact.pod = record.text();
      fact.app = static_cast<std::size_t>(record.number());
      fact.revision = record.number();
      fact.ordinal = record.optional_number();
      const std::string node = record.text();
      fact.node = node == "none" ? std::nullopt : std::optional(positions_.at(node));
    } else if (kind == "@node") {
      fact.kind = ObjectKind::Node;
      const std::string node = record.text();
      if (fact.verb == Verb::Numbers) {
        positions_[node] = static_cast<std::size_t>(record.number());
        return;
      }
      fact.node = positions_.at(node);
    } else {
      fact.app = static_cast<std::size_t>(record.number());
      fact.revision = record.number();
      fact.from = record.number();
      fact.to = record.number();
    }
    run_.facts.push_back(std::move(fact));
  }

  void read_end(Record& record) {
    run_.available = record.number();
    run_.obstacles.clear();
    while (const std::optional<int> obstacle = record.optional_number()) {
      run_.obstacles.push_back(static_cast<std::size_t>(*obstacle));
    }
  }

  Run run_;
  /// By the model's names for nodes.
  std::map<std::string, std::size_t> positions_;
};

}  // namespace

Run read_run(const counterexamples::Trace& trace) {
  return RunReader().read(trace);
}

}  // namespace trawl::cluster::scenarios
