// Turns the notes of a step into facts. docs/internals/story.md lists the tags that the library gives them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counterexamples/story/vocabulary.h"

namespace trawl::counterexamples {

/// Follows one run of one action, since a request is sent in one step and answered in the next.
class CallReader {
 public:
  explicit CallReader(const Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  /// Adds the facts, and the outdated reads that the notes own up to.
  void read(const std::vector<NoteRecord>& records, const ir::Action& action, StepFacts& step);
  /// The call that has been made and not yet answered, if there is one.
  [[nodiscard]] const std::optional<Fact>& open_call() const { return call_; }

 private:
  void take(const NoteRecord& record);
  bool take_call(const NoteRecord& record, const DeclaredKind& kind);
  void say(const NoteRecord& record);
  void open(Verb verb, const NoteRecord& record, const DeclaredKind& kind);
  /// The call that is open, or else a new one with this verb.
  Fact close(Verb verb, const NoteRecord& record, const DeclaredKind& kind);
  void take_write(const NoteRecord& record, const DeclaredKind& kind);
  void take_read(const NoteRecord& record, const DeclaredKind& kind, Route route);
  void lose_reply();
  void end_call();
  void add(Fact fact);

  const Vocabulary& vocabulary_;
  std::optional<Fact> call_;
  bool has_arrived_ = false;

  // For the step in hand.
  const ir::Action* action_ = nullptr;
  StepFacts* step_ = nullptr;
  Route route_ = Route::Direct;
  /// What the next fact takes on.
  std::string fault_;
  std::string words_of_write_;
};

/// Nowhere, if the span is in the library.
SourceLine users_place(Span span);

}  // namespace trawl::counterexamples
