// Tells the forms of history apart, record by record.
#include <fmt/format.h>

#include <algorithm>

#include "cluster/conform/history/limits.h"
#include "cluster/conform/read/documents.h"
#include "cluster/conform/read/events.h"
#include "cluster/conform/read/snapshot.h"
#include "cluster/objects/input.h"
#include "support/diagnostic.h"

namespace trawl::cluster::conform {
namespace {

constexpr const char* forms_hint =
    "a history is the output of 'kubectl get pods --watch --output-watch-events -o json', an audit log, or "
    "'kubectl get events -o yaml'";

bool has_pod(const std::vector<Snapshot>& snapshots) {
  return std::ranges::any_of(snapshots, [](const Snapshot& each) { return each.object.kind == "Pod"; });
}

class HistoryReader {
 public:
  void read(const std::string& path) {
    const std::optional<Place> cut = read_recording(path, [this](const yaml::Value& value) { add(value); });
    if (cut) {
      history_.notices.push_back({*cut, "the last record is cut short, and was left out"});
    }
    history_.files.push_back(path);
  }

  /// The most exact form that tells of pods is the one that is used.
  History finish() && {
    if (history_.records == 0) {
      const std::string files = fmt::format("{}", fmt::join(history_.files, ", "));
      throw InputError({{}, fmt::format("there is no whole record in {}", files), forms_hint});
    }
    if (has_pod(requests_) && !has_pod(watched_)) {
      history_.form = Form::Audit;
      std::ranges::stable_sort(requests_, {}, [](const Snapshot& each) { return each.window.opens; });
      add_changes(std::exchange(requests_, {}), history_);
    } else if (!reports_.empty() && !has_pod(watched_)) {
      history_.form = Form::Events;
      add_reports(std::exchange(reports_, {}), history_);
    } else {
      merge_watches(watched_);
      add_changes(std::exchange(watched_, {}), history_);
    }
    if (const std::size_t unused = watched_.size() + requests_.size() + reports_.size(); unused != 0) {
      history_.ignored["records of another form"] = unused;
    }
    return std::move(history_);
  }

 private:
  void add(const yaml::Value& value) {
    const yaml::Value* items = value.kind == yaml::Value::Kind::List ? &value : member(&value, "items");
    if (items != nullptr) {
      for (const yaml::Entry& item : items->entries) {
        add(*item.value);
      }
      return;
    }
    const YamlField record(value);
    if (value.is_null() || (record.is_map() && record["kind"].text().ends_with("List"))) {
      return;
    }
    if (++history_.records > limits::records) {
      throw InputError({{},
                        fmt::format("the history is over the limit of {} records", limits::records),
                        "record one namespace, or a shorter time"});
    }
    if (member(&value, "verb") != nullptr) {
      add_snapshot(read_request(value, history_), requests_);
    } else if (is_event(&value)) {
      reports_.push_back(read_report(record));
    } else if (member(&value, "object") != nullptr) {
      add_watch_event(value);
    } else {
      const bool is_object = member(&value, "kind") != nullptr;
      const Span start{value.span.source, value.span.begin, value.span.begin + 1};
      throw InputError(
          {start, is_object ? "this is an object, not a change to one" : "this is no record", forms_hint});
    }
  }

  static bool is_event(const yaml::Value* value) {
    return member(value, "involvedObject") != nullptr || member(value, "regarding") != nullptr;
  }

  static void add_snapshot(std::optional<Snapshot> snapshot, std::vector<Snapshot>& snapshots) {
    if (snapshot) {
      snapshots.push_back(std::move(*snapshot));
    }
  }

  void add_watch_event(const yaml::Value& value) {
    static const std::map<std::string, SnapshotKind> changes = {{"ADDED", SnapshotKind::Added},
                                                                {"MODIFIED", SnapshotKind::Modified},
                                                                {"DELETED", SnapshotKind::Deleted}};
    const YamlField record(value);
    const std::string type =
        record["type"].required().word({"ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR"});
    const yaml::Value& object = *member(&value, "object");
    if (type == "ERROR") {
      history_.notices.push_back({record.place(), "the watch failed here, and may have missed changes"});
    } else if (type == "BOOKMARK") {
      ++history_.ignored["bookmarks"];
    } else if (is_event(&object)) {
      reports_.push_back(read_report(YamlField(object)));
    } else if (const yaml::Value* items = member(&object, "items")) {
      for (const yaml::Entry& item : items->entries) {
        add_watched(*item.value, changes.at(type), YamlField(*item.value).place());
      }
    } else {
      add_watched(object, changes.at(type), record.place());
    }
  }

  void add_watched(const yaml::Value& object, SnapshotKind change, const Place& place) {
    std::optional<Snapshot> snapshot = read_snapshot(object, change, history_);
    if (snapshot) {
      const std::tuple watch(history_.files.size(), snapshot->object.kind, snapshot->object.name_space);
      snapshot->stream = streams_.emplace(watch, streams_.size()).first->second;
      snapshot->place = place;
    }
    add_snapshot(std::move(snapshot), watched_);
  }

  History history_;
  std::vector<Snapshot> watched_;
  std::vector<Snapshot> requests_;
  std::vector<RecordedEvent> reports_;
  /// By file, kind and namespace.
  std::map<std::tuple<std::size_t, std::string, std::string>, std::size_t> streams_;
};

}  // namespace

History read_history(const std::vector<std::string>& paths) {
  HistoryReader reader;
  for (const InputFile& file : input_files(paths)) {
    reader.read(file.path);
  }
  return std::move(reader).finish();
}

}  // namespace trawl::cluster::conform
