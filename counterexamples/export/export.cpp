#include "counterexamples/export/export.h"

#include <fmt/format.h>

#include <array>
#include <cassert>

#include "counterexamples/export/dot.h"
#include "counterexamples/export/formats.h"
#include "counterexamples/export/markdown.h"
#include "counterexamples/export/mermaid.h"
#include "counterexamples/export/text.h"
#include "counterexamples/narrate/phrases.h"
#include "counterexamples/narrate/recording.h"
#include "support/diagnostic.h"
#include "support/files.h"

namespace trawl::counterexamples {
namespace {

std::string text_file(const Trace& trace, const TraceSubject& subject) {
  const std::string description = subject.description.empty() ? "" : ": " + subject.description;
  return fmt::format("{}\n{}\n\n{}", printable(title_of(subject) + description),
                     printable(origin_of(subject)), trace_text(trace));
}

std::string markdown_file(const Trace& trace, const TraceSubject& subject) {
  const std::string description = markdown_text(subject.description);
  return fmt::format("## {}\n\n{}From {}.\n\n{}", markdown_text(title_of(subject)),
                     description.empty() ? "" : "> " + description + "\n\n",
                     markdown_text(origin_of(subject)), trace_markdown(trace));
}

std::string mermaid_file(const Trace& trace, const TraceSubject& /*subject*/) {
  const RunFacts facts = facts_of(trace);
  return trace_mermaid(trace, facts, story_of(trace, facts));
}

struct TraceFormat {
  std::string_view ending;
  /// Null for the saved trace, which the caller writes.
  std::string (*write)(const Trace&, const TraceSubject&);
};

/// The first whose ending matches is taken, so ".itf.json" must come before ".json".
constexpr std::array<TraceFormat, 7> formats = {{{".txt", text_file},
                                                 {".md", markdown_file},
                                                 {".html", trace_html},
                                                 {".mmd", mermaid_file},
                                                 {".dot", trace_dot},
                                                 {".itf.json", trace_itf},
                                                 {".json", nullptr}}};

const TraceFormat& format_of(const std::string& path) {
  std::vector<std::string_view> endings;
  for (const TraceFormat& format : formats) {
    if (path.ends_with(format.ending)) {
      return format;
    }
    endings.push_back(format.ending);
  }
  throw InputError({{},
                    fmt::format("the ending of '{}' names no format for a trace", printable(path)),
                    fmt::format("use one of {}", fmt::join(endings, " "))});
}

}  // namespace

void check_trace_path(const std::string& path) {
  format_of(path);
  check_writable(path);
}

void export_trace(const std::string& path, const Trace& trace, const TraceSubject& subject,
                  const SavedTraceWriter& saved_trace) {
  assert(trace.recording ? trace.recording->snapshots.size() > trace.steps.size() : !path.ends_with(".json"));
  const TraceFormat& format = format_of(path);
  write_whole(path, format.write == nullptr ? saved_trace() : format.write(trace, subject));
}

}  // namespace trawl::counterexamples
