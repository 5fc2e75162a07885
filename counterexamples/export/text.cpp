#include "counterexamples/export/text.h"

#include <fmt/format.h>

#include "counterexamples/narrate/phrases.h"
#include "support/text.h"

namespace trawl::counterexamples {
namespace {

class TraceTextWriter {
 public:
  TraceTextWriter(const Trace& trace, const Colours& colours) : trace_(trace), colours_(colours) {}

  std::string write() {
    write_start();
    for (std::size_t number = 0; number < trace_.steps.size(); ++number) {
      if (trace_.loop_start == number) {
        line(2, colours_.unsure, "From here it repeats for ever:");
      }
      write_step(number + 1, trace_.steps[number]);
    }
    if (goes_round(trace_)) {
      line(2, colours_.unsure, fmt::format("Back to step {}.", trace_.loop_start.value_or(0) + 1));
    }
    write_end();
    return std::move(text_);
  }

 private:
  static constexpr std::size_t detail_indent = 8;

  void line(std::size_t indent, const std::string& colour, const std::string& words,
            const SourceLine& place = {}) {
    text_ += std::string(indent, ' ') + colour + printable(words) + (colour.empty() ? "" : colours_.reset);
    if (place.line != 0) {
      text_ += fmt::format("  {}({}){}", colours_.faint, printable(place_text(place)), colours_.reset);
    }
    text_ += '\n';
  }

  void write_start() {
    if (const std::string given = given_text(trace_); !given.empty()) {
      line(2, "", fmt::format("With {}:", given));
    }
    if (!trace_.initial.empty() || !trace_.initial_notes.empty() || trace_.steps.empty()) {
      line(5, colours_.strong, "   At the start");
    }
    for (const std::string& note : trace_.initial_notes) {
      line(detail_indent, "", note);
    }
    for (const NamedValue& cell : trace_.initial) {
      line(detail_indent + 2, colours_.faint, fmt::format("{} = {}", cell.name, cell.value));
    }
  }

  void write_step(std::size_t number, const Step& step) {
    line(2, colours_.strong, fmt::format("{:>4}. {}", number, heading_of(step)), step.place);
    for (const std::string& fault : step.faults) {
      line(detail_indent, colours_.bad, "fault: " + fault);
    }
    for (const std::string& note : step.notes) {
      line(detail_indent, "", note);
    }
    for (const Change& change : step.changes) {
      line(detail_indent + 2, colours_.faint,
           fmt::format("{}: {} -> {}", change.name, change.before, change.after));
    }
  }

  void write_end() {
    const TraceFailure& failure = trace_.failure;
    text_ += '\n';
    line(2, colours_.bad, failure.summary, failure.place);
    if (!failure.place.text.empty()) {
      line(4, colours_.faint, "| " + failure.place.text);
    }
    for (const std::string& evidence : failure.evidence) {
      line(4, "", evidence);
    }
    if (!trace_.waiting.empty()) {
      line(2, "", "Nothing has to happen:");
    }
    for (const Waiting& waiting : trace_.waiting) {
      line(4, "", fmt::format("{}: {}", waiting.instance, waiting.reason), waiting.place);
    }
    for (const std::string& remark : trace_.remarks) {
      line(2, "", remark);
    }
  }

  const Trace& trace_;
  const Colours& colours_;
  std::string text_;
};

}  // namespace

std::string trace_text(const Trace& trace, const Colours& colours) {
  return TraceTextWriter(trace, colours).write();
}

}  // namespace trawl::counterexamples
