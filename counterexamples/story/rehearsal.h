// Runs the rest of one action alone, to compare what it does from different states.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "counterexamples/narrate/recording.h"
#include "counterexamples/replay/stepper.h"

namespace trawl::counterexamples {

/// What can be seen of one step from outside.
struct Conduct {
  /// The way that it takes through its code.
  struct Course {
    model::End end = model::End::Done;
    std::size_t pause = 0;
    /// Those in plain words. The library's records differ with the data alone.
    std::vector<const ir::Note*> notes;

    bool operator==(const Course&) const = default;
  };

  Course course;
  /// The state after it, without caches, ranks and what is hidden.
  Bits outcome;

  bool operator==(const Conduct&) const = default;
};

class Rehearsals {
 public:
  /// The recording must outlive it.
  explicit Rehearsals(const Recording& recording);

  /// Takes the moves of these steps from `state`, for as long as they can be taken. `interrupt` changes the
  /// state after the first.
  std::vector<Conduct> run(Bits state, const std::vector<std::size_t>& steps,
                           const std::function<void(Bits&)>& interrupt = {});
  /// Whether so much has been run that a report would be noticeably late.
  [[nodiscard]] bool is_spent() const { return steps_left_ == 0; }

 private:
  const Recording& recording_;
  Stepper stepper_;
  Bits visible_;
  std::size_t steps_left_;
};

/// The first position at which they differ.
std::optional<std::size_t> parting(const std::vector<Conduct>& left, const std::vector<Conduct>& right);
bool have_same_course(const std::vector<Conduct>& left, const std::vector<Conduct>& right);

}  // namespace trawl::counterexamples
