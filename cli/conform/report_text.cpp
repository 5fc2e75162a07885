#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "cli/conform/reports.h"
#include "support/quantities.h"
#include "support/source.h"

namespace trawl::cli {
namespace {

using cluster::conform::Cause;
using cluster::conform::ConformReport;
using cluster::conform::WorkloadReport;

/// How much of a run that leads nowhere is shown.
constexpr std::size_t last_steps = 8;

class TextWriter {
 public:
  explicit TextWriter(const Colours& colours) : colours_(colours) {}

  std::string write(const ConformReport& report) && {
    for (const cluster::InputNotice& notice : report.notices) {
      line(colours_.unsure,
           fmt::format("{}:{}: notice: {}", notice.place.file, notice.place.line, notice.message));
    }
    for (const WorkloadReport& workload : report.workloads) {
      write_workload(workload);
      text_ += '\n';
    }
    constexpr std::array nouns{"watch event", "audit record", "Event"};
    line("",
         fmt::format("Read {}.{}", counted(report.records, nouns.at(static_cast<std::size_t>(report.form))),
                     report.ignored.empty() ? "" : " Ignored:"));
    for (const auto& [reason, count] : report.ignored) {
      line(colours_.faint, fmt::format("  {:>5}  {}", with_commas(count), reason));
    }
    write_verdict(report);
    return std::move(text_);
  }

 private:
  void line(const std::string& colour, const std::string& words) {
    text_ += colour + model::printable(words) + (colour.empty() ? "" : colours_.reset) + '\n';
  }

  void write_run(const counterexamples::Trace& run, std::size_t first) {
    std::size_t width = 0;
    for (std::size_t number = first; number < run.steps.size(); ++number) {
      width = std::max(width, run.steps[number].instance.size());
    }
    for (const std::string& note : first == 0 ? run.initial_notes : std::vector<std::string>()) {
      line(colours_.faint, "        at the start, " + note);
    }
    for (std::size_t number = first; number < run.steps.size(); ++number) {
      const counterexamples::Step& step = run.steps[number];
      std::string words =
          fmt::format("  {:>4}. {:{}}  {}", number + 1, step.instance, width, fmt::join(step.notes, "; "));
      for (const std::string& fault : step.faults) {
        words += fmt::format("  [{}]", fault);
      }
      if (step.place.line != 0) {
        words += fmt::format("  ({}:{})", std::filesystem::path(step.place.file).filename().string(),
                             step.place.line);
      }
      const std::string& plain_colour = step.place.line == 0 ? colours_.faint : "";
      line(step.faults.empty() ? plain_colour : colours_.bad, words);
    }
  }

  void write_workload(const WorkloadReport& workload) {
    const std::string title = workload_title(workload.name);
    const std::string events = counted(workload.events, "event");
    if (conformance_of(workload) == Conformance::Explained) {
      line(colours_.good, fmt::format("{}: a healthy cluster explains its {}", title, events));
      write_run(workload.run, 0);
    } else if (conformance_of(workload) == Conformance::Incomplete) {
      line(colours_.unsure, fmt::format("{}: undecided, since {}", title, workload.reason));
    } else {
      line(colours_.bad, fmt::format("{}: no healthy cluster explains its {}", title, events));
    }
    for (const cluster::conform::Mention& act : workload.assumptions) {
      line("", fmt::format("  assumed, from {}:{}: {}", act.place.file, act.place.line, act.text));
    }
    if (workload.obstacle) {
      write_obstacle(workload, *workload.obstacle);
      write_causes(workload);
    }
  }

  void write_obstacle(const WorkloadReport& workload, const cluster::conform::Mention& obstacle) {
    const std::size_t steps = workload.run.steps.size();
    if (workload.causes.empty() && steps != 0) {
      line("", "  The run that gets furthest ends:");
      write_run(workload.run, steps - std::min(steps, last_steps));
    }
    line("", fmt::format(
                 "  After {}, the first that no run {}:", counted(workload.shown, "event"),
                 conformance_of(workload) == Conformance::Incomplete ? "was found to explain" : "explains"));
    line(colours_.strong,
         fmt::format("    {}:{}: {}", obstacle.place.file, obstacle.place.line, obstacle.text));
  }

  void write_causes(const WorkloadReport& workload) {
    if (!workload.causes.empty()) {
      line("", "  Possible causes, the smallest first:");
    } else if (workload.undecided.empty()) {
      line("", "  No departure that Trawl tries explains it.");
    }
    for (const Cause& cause : workload.causes) {
      std::vector<std::string> parts;
      for (const cluster::conform::Departure& departure : cause.departures) {
        parts.push_back(fmt::format("{}: {}", departure.name, departure.text));
      }
      line(colours_.strong, fmt::format("    - {}", fmt::join(parts, "; and ")));
    }
    if (!workload.undecided.empty()) {
      line("", fmt::format("  Not decided within the budget: {}", fmt::join(workload.undecided, ", ")));
    }
    if (!workload.causes.empty()) {
      line("", "  A run with the first:");
      write_run(workload.causes.front().run, 0);
    }
  }

  void write_verdict(const ConformReport& report) {
    switch (conformance_of(report)) {
      case Conformance::Explained:
        line(colours_.good, "explained: a healthy cluster can produce this history");
        break;
      case Conformance::Incomplete:
        line(colours_.unsure, "incomplete: the history was neither explained nor ruled out");
        break;
      case Conformance::Departure:
        line(colours_.bad, "departure: it takes an unhealthy cluster to produce this history");
        break;
      case Conformance::Unexplained:
        line(colours_.bad,
             "unexplained: no healthy cluster can produce this history, and no cause was found");
        break;
    }
  }

  const Colours& colours_;
  std::string text_;
};

}  // namespace

Conformance conformance_of(const WorkloadReport& workload) {
  if (workload.verdict == verify::Verdict::Violated) {
    return workload.causes.empty() ? Conformance::Unexplained : Conformance::Departure;
  }
  return workload.verdict == verify::Verdict::Holds ? Conformance::Explained : Conformance::Incomplete;
}

Conformance conformance_of(const ConformReport& report) {
  if (report.verdict() != verify::Verdict::Violated) {
    return report.verdict() == verify::Verdict::Holds ? Conformance::Explained : Conformance::Incomplete;
  }
  const auto is_unexplained = [](const WorkloadReport& each) {
    return conformance_of(each) == Conformance::Unexplained;
  };
  return std::ranges::any_of(report.workloads, is_unexplained) ? Conformance::Unexplained
                                                               : Conformance::Departure;
}

std::string workload_title(const cluster::ObjectName& name) {
  return fmt::format("{} {}/{}", name.kind, name.name_space, name.name);
}

std::string conform_text(const ConformReport& report, const Colours& colours) {
  return TextWriter(colours).write(report);
}

}  // namespace trawl::cli
