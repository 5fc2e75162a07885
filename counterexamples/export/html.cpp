// Puts a trace into the page as JSON, in the shape that page/story.js describes. The page's scripts make all
// its elements and fill them with text only, so nothing here is ever markup.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "counterexamples/diagram/sequence_diagram.h"
#include "counterexamples/export/formats.h"
#include "counterexamples/export/page/assets.h"
#include "counterexamples/narrate/phrases.h"

namespace trawl::counterexamples {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::optional<std::size_t>& number) {
  return number ? Json(*number) : Json();
}

Json printable_list(const std::vector<std::string>& texts) {
  Json list = Json::array();
  std::ranges::transform(texts, std::back_inserter(list), printable);
  return list;
}

/// Gathers the lines of the sources around the places that the page points to.
class Excerpts {
 public:
  /// Adds to `places` a reference to the line, unless it is nowhere.
  void cite(const Source* source, std::size_t line, Json& places) {
    constexpr std::size_t context = 3;
    constexpr std::size_t longest_line = 200;
    if (source == nullptr) {
      return;
    }
    const auto [entry, is_new] = numbers_.try_emplace(source, sources.size());
    if (is_new) {
      const std::string name = source->path().substr(source->path().rfind('/') + 1);
      sources.push_back({{"name", printable(name)}, {"isLibrary", source->is_library()}});
    }
    const std::size_t last = std::min(line + context, source->line_of(source->text().size()));
    for (std::size_t near = line > context ? line - context : 1; near <= last; ++near) {
      sources[entry->second]["lines"][std::to_string(near)] =
          printable(source->line_text(near).substr(0, longest_line));
    }
    places.push_back({{"source", entry->second}, {"line", line}});
  }

  Json sources = Json::array();

 private:
  std::map<const Source*, std::size_t> numbers_;
};

class PageWriter {
 public:
  explicit PageWriter(const Trace& trace)
      : trace_(trace),
        program_(trace.recording ? &trace.recording->program : nullptr),
        diagram_(sequence_diagram_of(trace)) {}

  Json write(const TraceSubject& subject) {
    Json steps = Json::array();
    for (std::size_t position = 0; position < trace_.steps.size(); ++position) {
      steps.push_back(step_json(trace_.steps[position], diagram_.rows[position]));
    }
    Json story = {{"title", printable(title_of(subject))},
                  {"isViolated", subject.is_violated},
                  {"description", printable(subject.description)},
                  {"origin", printable(origin_of(subject))},
                  {"given", given_text(trace_)},
                  {"hasClock", program_ != nullptr && program_->time != ir::Time::None},
                  {"lanes", diagram_.lanes},
                  {"passiveLanes", diagram_.passive_lanes},
                  {"initialNotes", printable_list(trace_.initial_notes)},
                  {"steps", std::move(steps)},
                  {"loopStart", or_null(trace_.loop_start)},
                  {"failure", failure_json()},
                  {"slots", slots_json()}};
    story["sources"] = std::move(excerpts_.sources);
    return story;
  }

 private:
  Json step_json(const Step& step, const DiagramRow& row) {
    Json places = Json::array();
    for (const Span& span : row.spans) {
      if (span.source != nullptr) {
        excerpts_.cite(span.source, span.line(), places);
      }
    }
    Json stale_reads = Json::array();
    for (const StaleRead& read : row.stale_reads) {
      stale_reads.push_back(
          {{"slot", read.slot}, {"name", read.name}, {"cached", read.cached}, {"truth", read.truth}});
    }
    Json changes = Json::array();
    std::ranges::transform(step.changes, std::back_inserter(changes), change_text);
    return {{"lane", or_null(row.lane)},
            {"label", row.label},
            {"clock", step.clock},
            {"isRoutine", row.is_routine},
            {"notes", printable_list(step.notes)},
            {"faults", step.faults},
            {"changes", std::move(changes)},
            {"writesTo", row.writes_to},
            {"copiesFrom", or_null(row.copies_from)},
            {"staleReads", std::move(stale_reads)},
            {"places", std::move(places)}};
  }

  [[nodiscard]] const Source* source_named(const std::string& path) const {
    if (program_ == nullptr) {
      return nullptr;
    }
    for (const SourcePtr& source : program_->imports) {
      if (source->path() == path) {
        return source.get();
      }
    }
    return program_->source->path() == path ? program_->source.get() : nullptr;
  }

  Json failure_json() {
    const TraceFailure& failure = trace_.failure;
    Json places = Json::array();
    excerpts_.cite(source_named(failure.place.file), failure.place.line, places);
    Json waiting = Json::array();
    for (const Waiting& each : trace_.waiting) {
      waiting.push_back(printable(fmt::format("{}: {}", each.instance, each.reason)));
    }
    return {{"summary", printable(failure.summary)},
            {"evidence", printable_list(failure.evidence)},
            {"waiting", std::move(waiting)},
            {"remarks", printable_list(trace_.remarks)},
            {"places", std::move(places)}};
  }

  static Json parts_json(const std::vector<SlotPart>& parts) {
    Json list = Json::array();
    for (const SlotPart& part : parts) {
      list.push_back(Json::array({part.field, part.value, part.is_default}));
    }
    return list;
  }

  /// To keep the page small, a slot's value is listed at the start and then only where it changes.
  [[nodiscard]] Json slots_json() const {
    Json slots = Json::array();
    IdentityNames first_names;
    for (std::size_t position = 0; position < diagram_.slots.size(); ++position) {
      const StateSlot& slot = diagram_.slots[position];
      slots.push_back({{"variable", variable_text(slot, first_names)},
                       {"owner", diagram_.owners[position]},
                       {"truth", or_null(slot.truth)}});
    }
    std::vector<std::pair<std::string, std::vector<SlotPart>>> latest(diagram_.slots.size());
    for (std::size_t moment = 0; !latest.empty() && moment <= trace_.steps.size(); ++moment) {
      NamedState snapshot = trace_.recording->snapshots[moment];
      for (std::size_t position = 0; position < diagram_.slots.size(); ++position) {
        const StateSlot& slot = diagram_.slots[position];
        std::pair now(keys_text(slot, snapshot.names), parts_of(slot, snapshot.state, snapshot.names));
        if (moment == 0 || now != latest[position]) {
          slots[position]["history"].push_back(
              {{"since", moment}, {"keys", now.first}, {"parts", parts_json(now.second)}});
          latest[position] = std::move(now);
        }
      }
    }
    return slots;
  }

  const Trace& trace_;
  /// Null for a trace that has no recorded states.
  const ir::Program* program_;
  SequenceDiagram diagram_;
  Excerpts excerpts_;
};

}  // namespace

std::string trace_html(const Trace& trace, const TraceSubject& subject) {
  const std::size_t mark = page_template.find(page_data_mark);
  std::string page(page_template.substr(0, mark));
  for (const char character :
       PageWriter(trace).write(subject).dump(-1, ' ', false, Json::error_handler_t::replace)) {
    // Without a `<`, nothing can end the script element or open a comment in it.
    page += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
  }
  page += page_template.substr(mark + page_data_mark.size());
  return page;
}

}  // namespace trawl::counterexamples
