// The verdict of every command, and the only ways to make one out of evidence or out of other verdicts.
#pragma once

#include <cstdint>
#include <optional>

namespace trawl::verify {

/// Unknown comes first, so that a verdict which nobody has set is undecided.
enum class Verdict : std::uint8_t { Unknown, Holds, Violated };

/// That two claims are both true: a violation stands, and otherwise a doubt does.
constexpr Verdict both(Verdict first, Verdict second) {
  if (first == Verdict::Violated || second == Verdict::Violated) {
    return Verdict::Violated;
  }
  return first == Verdict::Holds && second == Verdict::Holds ? Verdict::Holds : Verdict::Unknown;
}

/// One claim under two guesses at a missing fact. It is decided only if the guess makes no difference.
constexpr Verdict whichever(Verdict first, Verdict second) {
  return first == second ? first : Verdict::Unknown;
}

/// An argument that covers every run. One that does not go through refutes nothing.
constexpr Verdict by_proof(bool goes_through) {
  return goes_through ? Verdict::Holds : Verdict::Unknown;
}

/// Evidence of one bad run. Its absence proves nothing.
constexpr Verdict by_counterexample(bool is_found) {
  return is_found ? Verdict::Violated : Verdict::Unknown;
}

/// That any number of claims are all true. With none, nothing was checked, and so it is undecided.
class Conjunction {
 public:
  constexpr void add(Verdict part) { whole_ = whole_ ? both(*whole_, part) : part; }
  [[nodiscard]] constexpr Verdict verdict() const { return whole_.value_or(Verdict::Unknown); }

 private:
  std::optional<Verdict> whole_;
};

}  // namespace trawl::verify
