// The line of a story for one step.
#pragma once

#include <map>
#include <string>

#include "counterexamples/story/story.h"

namespace trawl::counterexamples {

class LineWriter {
 public:
  enum class Detail : std::uint8_t { Full, Brief };

  /// The trace and the facts must outlive it.
  LineWriter(const Trace& trace, const RunFacts& facts, Detail detail)
      : trace_(trace), facts_(facts), is_full_(detail == Detail::Full) {}

  /// Brief lines must be asked for in order. They leave out what is routine, and may so have no clauses.
  StoryLine line_of(std::size_t number);
  /// The next line does not follow on from the last, and so cannot call its object "it".
  void change_subject() { reconciled_.clear(); }

 private:
  using Reads = std::vector<const OutdatedRead*>;

  void add_fact(StoryLine& line, const Fact& fact, const Reads& reads);
  Fact without_repetition(Fact fact);

  const Trace& trace_;
  const RunFacts& facts_;
  bool is_full_;
  /// The object whose reconcile the last clause began.
  std::string reconciled_;
  /// For each kind, how its last new object was described.
  std::map<std::string, std::string> last_created_;
};

/// Unless it is nowhere, or the line has it already.
void add_place(StoryLine& line, const SourceLine& place);

}  // namespace trawl::counterexamples
