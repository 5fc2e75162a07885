// What the runs without a fault have in common, which every other run is compared with.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "live/judge/fields.h"
#include "live/objects/names.h"

namespace trawl::live {

/// The kind of the object that stands for what the helper dumps.
inline constexpr const char* helper_kind = "helper";

struct Sighting {
  ObjectId id;
  std::string generated_from;

  auto operator<=>(const Sighting&) const = default;
};

/// How one stage of a run has ended.
struct StageRecord {
  std::vector<Object> objects;
  std::vector<Sighting> created;
  std::vector<Sighting> deleted;
  /// All that the run has had so far.
  std::set<Sighting> known;

  /// The longest silence that something came after.
  Duration longest_gap{};
  /// The silence before the controller's first write.
  Duration reaction{};
  Duration length{};
  std::size_t changes = 0;
  /// How many lists and watches the controller has asked for.
  std::size_t sources = 0;
  /// The keys of harmless errors.
  std::set<std::string> habits;
};

struct Difference {
  enum class Kind : std::uint8_t { Count, Field, Creations, Deletions };

  Kind kind = Kind::Count;
  /// With a stable name.
  ObjectId object;
  std::string field;
  std::string expected;
  std::string found;

  /// It may hold values from Secrets other than the object itself.
  [[nodiscard]] std::string text() const;
};

class Reference {
 public:
  /// Learns what varies. If more than fields do, gives the first stage where that is so, with how it differs.
  std::optional<std::pair<std::size_t, std::vector<Difference>>> add(std::vector<StageRecord> run);

  /// None if the stage has ended as it does without a fault.
  [[nodiscard]] std::vector<Difference> compare(std::size_t stage, const StageRecord& record) const;

  [[nodiscard]] const std::vector<std::vector<StageRecord>>& runs() const { return runs_; }
  [[nodiscard]] const StableNames& names() const { return names_; }
  [[nodiscard]] std::vector<std::pair<ObjectId, std::string>> varying_fields() const;

 private:
  /// By stable names, which several objects may share.
  struct View {
    std::map<ObjectId, std::vector<Fields>> objects;
    std::map<ObjectId, int> created;
    std::map<ObjectId, int> deleted;
  };

  [[nodiscard]] ObjectId stable(const Sighting& sighting) const;
  [[nodiscard]] View view_of(const StageRecord& record) const;
  void learn_names(const StageRecord& first, const StageRecord& latest);
  void refresh_views();
  void compare_churn(std::size_t stage, const View& view, std::vector<Difference>& differences) const;

  std::vector<std::vector<StageRecord>> runs_;
  StableNames names_;
  /// Whether each is also absent at times.
  std::map<std::pair<ObjectId, std::string>, bool> varying_;
  /// By run and stage.
  std::vector<std::vector<View>> views_;
};

}  // namespace trawl::live
