// The nondeterministic choices of one step. Their values identify a path, which is how traces are replayed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace trawl::model {

/// Enumerates the paths of a piece of code by running it again and again, like an odometer:
///
///     do { run(choices); } while (choices.advance());
///
/// A run repeats the recorded choices and takes the lowest value at each new one.
class Choices {
 public:
  Choices() = default;
  /// Follows one recorded path.
  explicit Choices(std::span<const std::int64_t> script);

  /// The value of the next choice among lo..hi.
  std::int64_t take(std::int64_t lo, std::int64_t hi) {
    if (position_ == made_.size()) {
      strayed_ = scripted_;
      made_.push_back({lo, hi});
    }
    Choice& choice = made_[position_++];
    if (choice.value < lo || choice.value > hi) {
      strayed_ = true;
      choice.value = lo;
    }
    return choice.value;
  }

  /// Turns down the value just taken and gives the one after it, if there is one.
  std::optional<std::int64_t> skip() {
    Choice& choice = made_[position_ - 1];
    if (choice.value == choice.last) {
      return std::nullopt;
    }
    return ++choice.value;
  }

  /// Moves to the next path. After the last it returns false, and is ready for other code.
  bool advance() {
    position_ = 0;
    while (!made_.empty() && made_.back().value == made_.back().last) {
      made_.pop_back();
    }
    if (made_.empty()) {
      return false;
    }
    ++made_.back().value;
    return true;
  }

  /// Forgets an enumeration that was left unfinished.
  void reset() {
    made_.clear();
    position_ = 0;
  }

  /// How many choices this run has made so far.
  [[nodiscard]] std::size_t taken() const { return position_; }
  [[nodiscard]] std::vector<std::int64_t> values() const;
  /// Whether a run made exactly the choices of its script.
  [[nodiscard]] bool followed_script() const { return !strayed_ && position_ == made_.size(); }

 private:
  struct Choice {
    std::int64_t value;
    std::int64_t last;
  };

  std::vector<Choice> made_;
  std::size_t position_ = 0;
  bool scripted_ = false;
  bool strayed_ = false;
};

}  // namespace trawl::model
