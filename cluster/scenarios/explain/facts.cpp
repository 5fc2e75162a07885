#include "cluster/scenarios/explain/facts.h"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>

#include "counterexamples/narrate/records.h"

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

using counterexamples::NoteRecord;
using counterexamples::ValueView;

std::string text_of(NoteRecord& record, std::string_view label) {
  const ValueView value = record.value(label).value();
  return record.names.formatter().value(*value.type, value.words, value.offset);
}

std::optional<int> optional_number(const NoteRecord& record, std::string_view label) {
  const ValueView value = record.value(label).value();
  return value.is_none() ? std::nullopt : std::optional(static_cast<int>(value.number()));
}

int number_of(const NoteRecord& record, std::string_view label) {
  return optional_number(record, label).value();
}

template <typename Enum, typename Members>
Enum member_of(NoteRecord& record, std::string_view label, const Members& members) {
  const std::string name = text_of(record, label);
  const auto* found = std::ranges::find(members, name);
  if (found == members.end()) {
    throw std::logic_error("a model records a fact with an unknown member: " + name);
  }
  return static_cast<Enum>(found - members.begin());
}

class RunReader {
 public:
  Run read(const counterexamples::Trace& trace) && {
    std::vector<counterexamples::WatchedStep> steps = watch_steps(*trace.recording);
    for (std::size_t number = 0; number < trace.steps.size(); ++number) {
      if (trace.loop_start == number) {
        run_.loop_start = run_.facts.size();
      }
      for (NoteRecord& record : steps[number + 1].records) {
        if (!record.tag().empty() && !record.note->is_from_library && record.note->texts.empty()) {
          read(record);
        }
      }
    }
    if (trace.loop_start && !run_.loop_start) {
      run_.loop_start = run_.facts.size();
    }
    return std::move(run_);
  }

 private:
  void read(NoteRecord& record) {
    if (record.tag() == "end") {
      read_end(record);
      return;
    }
    Fact fact{member_of<Actor>(record, "who", actor_members), member_of<Verb>(record, "verb", verb_members)};
    if (record.tag() == "pod") {
      fact.kind = ObjectKind::Pod;
      fact.pod = text_of(record, "name");
      fact.app = static_cast<std::size_t>(number_of(record, "app"));
      fact.revision = number_of(record, "revision");
      fact.ordinal = optional_number(record, "ordinal");
      const std::optional<int> node = optional_number(record, "node");
      fact.node = node ? std::optional(positions_.at(*node)) : std::nullopt;
    } else if (record.tag() == "node") {
      fact.kind = ObjectKind::Node;
      const int node = number_of(record, "node");
      if (fact.verb == Verb::Numbers) {
        positions_[node] = static_cast<std::size_t>(number_of(record, "position"));
        return;
      }
      fact.node = positions_.at(node);
    } else {
      fact.app = static_cast<std::size_t>(number_of(record, "app"));
      fact.revision = number_of(record, "revision");
      fact.from = number_of(record, "from");
      fact.to = number_of(record, "to");
    }
    run_.facts.push_back(std::move(fact));
  }

  void read_end(const NoteRecord& record) {
    run_.available = number_of(record, "available");
    run_.obstacles.clear();
    for (const char* label : {"alone", "others"}) {
      const ValueView obstacles = record.value(label).value();
      for (std::size_t obstacle = 0; obstacle < obstacles.type->bits; ++obstacle) {
        if (model::read_bits(obstacles.words, obstacle, 1) != 0) {
          run_.obstacles.push_back(obstacle);
        }
      }
    }
  }

  Run run_;
  /// By the model's names for nodes.
  std::map<int, std::size_t> positions_;
};

}  // namespace

Run read_run(const counterexamples::Trace& trace) {
  return RunReader().read(trace);
}

}  // namespace trawl::cluster::scenarios
