#include "cluster/apply/waits.h"

#include <algorithm>
#include <optional>
#include <set>

#include "cluster/apply/objections.h"
#include "cluster/manifests/groups/group.h"

namespace trawl::cluster::apply {
namespace {

using Lack = StuckWait::Lack;
using Phase = ApplyStage::Phase;

/// One time that the installer applies an object.
struct Turn {
  ApplyStage stage;
  const Document* document = nullptr;
};

bool has_key(const Document& document, const std::string& key) {
  const bool is_data = document.meta.kind == "Secret" || document.meta.kind == "ConfigMap";
  return key.empty() || !is_data ||
         std::ranges::any_of(
             std::initializer_list<const char*>{"data", "stringData", "binaryData"}, [&](const char* part) {
               const YamlField map = document.root().at(part);
               return map.is_map() && std::ranges::count(map.fields(), key, &YamlField::key) != 0;
             });
}

bool runs_pods(const Document& document) {
  const YamlField spec = document.root().at("spec");
  return pod_of(document) && document.meta.kind != "CronJob" && spec.at("replicas").number() != 0 &&
         !spec.at("suspend").is_true() && !spec.at("paused").is_true();
}

class WaitFinder {
 public:
  explicit WaitFinder(const Release& release) : release_(release) {
    for (const auto& [name, document] : release.live()) {
      for (const ObjectName& product : products_of(*document)) {
        live_[product] = document;
      }
    }
    for (const Document* document : release.documents()) {
      if (release.describes_cluster(*document)) {
        continue;
      }
      if (release.installer() == Installer::Helm && release.stages(*document).empty()) {
        idle_hooks_.insert(name_of(document->meta));
      }
      for (const ApplyStage& stage : release.stages(*document)) {
        last_stage_ = std::max(last_stage_, std::optional(stage));
        for (const ObjectName& product : products_of(*document)) {
          makers_[product].push_back({stage, document});
        }
        for (const ObjectName& claim : claims_used_by(*document)) {
          consumers_[claim].push_back({stage, document});
        }
      }
    }
  }

  void add_waits_of(const Document& waiter, const ApplyStage& stage, std::vector<StuckWait>& waits) const {
    const auto add = [&](std::optional<StuckWait> wait) {
      if (wait) {
        wait->waiter = &waiter;
        wait->stage = stage;
        wait->is_certain = release_.installer() == Installer::ArgoCd || stage.phase != Phase::Main ||
                           wait->lack == Lack::DeletedHook || wait->lack == Lack::IdleHook;
        waits.push_back(std::move(*wait));
      }
    };
    const bool is_claim = waiter.meta.kind == "PersistentVolumeClaim";
    // A claim of the old release is bound already.
    if (is_claim && release_.updated_by(waiter) != nullptr) {
      return;
    }
    const bool is_awaited = awaits(waiter);
    for (const Need& need : is_awaited ? needs_of(waiter) : std::vector<Need>()) {
      add(unmet(need, stage));
    }
    if (is_claim && is_awaited) {
      add(unconsumed(waiter, stage));
    }
  }

 private:
  [[nodiscard]] bool awaits(const Document& document) const {
    const std::string& kind = document.meta.kind;
    if (release_.installer() == Installer::ArgoCd) {
      // It takes a DaemonSet that is updated by hand for healthy, and an autoscaler with no target for
      // degraded.
      const bool is_by_hand =
          kind == "DaemonSet" && document.root().at("spec.updateStrategy.type").scalar() == "OnDelete";
      return (runs_pods(document) && !is_by_hand) || kind == "PersistentVolumeClaim" ||
             kind == "HorizontalPodAutoscaler";
    }
    if (is_hook(document.meta, Installer::Helm)) {
      return runs_pods(document) && (kind == "Job" || kind == "Pod");
    }
    return runs_pods(document) || kind == "PersistentVolumeClaim";
  }

  [[nodiscard]] std::optional<StuckWait> unmet(const Need& need, const ApplyStage& stage) const {
    const auto found = makers_.find(need.object);
    if (found == makers_.end() && idle_hooks_.contains(need.object) && !live_.contains(need.object)) {
      return StuckWait{.lack = Lack::IdleHook, .need = need};
    }
    // What the release does not make is taken to be in the cluster.
    if (found == makers_.end()) {
      return std::nullopt;
    }
    const std::vector<Turn>& turns = found->second;
    if (std::ranges::any_of(turns, [&](const Turn& turn) {
          return turn.stage <= stage &&
                 (turn.stage.phase == stage.phase || !release_.is_fleeting(*turn.document));
        })) {
      return std::nullopt;
    }
    const Turn& first = *std::ranges::min_element(turns, {}, &Turn::stage);
    StuckWait wait{.need = need, .maker = first.document, .maker_stage = first.stage};
    const auto old = live_.find(need.object);
    if (first.stage <= stage) {
      wait.lack = Lack::DeletedHook;
    } else if (old != live_.end() && !has_key(*old->second, need.key) && has_key(*first.document, need.key)) {
      wait.lack = Lack::Key;
    } else if (old != live_.end()) {
      return std::nullopt;
    }
    return wait;
  }

  /// Only a stage that has another after it can hold anything up.
  [[nodiscard]] std::optional<StuckWait> unconsumed(const Document& claim, const ApplyStage& stage) const {
    const YamlField spec = claim.root().at("spec");
    const YamlField class_name = spec.at("storageClassName");
    const Document* storage_class = class_of(claim, release_.classes());
    if (last_stage_ == stage || is_set(spec.at("volumeName")) || (class_name && !is_set(class_name)) ||
        (storage_class != nullptr &&
         storage_class->root().at("volumeBindingMode").scalar() != "WaitForFirstConsumer") ||
        is_reserved(claim)) {
      return std::nullopt;
    }
    StuckWait wait{.lack = storage_class == nullptr ? Lack::PerhapsConsumer : Lack::Consumer,
                   .need = {name_of(claim.meta), "", class_name ? class_name.place() : claim.meta.place}};
    const auto found = consumers_.find(name_of(claim.meta));
    if (found == consumers_.end()) {
      // A pod from outside the release may use it.
      return release_.installer() == Installer::ArgoCd && storage_class != nullptr ? std::optional(wait)
                                                                                   : std::nullopt;
    }
    const Turn& first = *std::ranges::min_element(found->second, {}, &Turn::stage);
    wait.maker = first.document;
    wait.maker_stage = first.stage;
    return first.stage <= stage ? std::nullopt : std::optional(wait);
  }

  /// A volume that names the claim binds it at once.
  [[nodiscard]] bool is_reserved(const Document& claim) const {
    return std::ranges::any_of(release_.documents(), [&](const Document* each) {
      return each->meta.kind == "PersistentVolume" &&
             each->root().at("spec.claimRef.name").scalar() == claim.meta.name;
    });
  }

  const Release& release_;
  std::map<ObjectName, const Document*> live_;
  std::map<ObjectName, std::vector<Turn>> makers_;
  std::map<ObjectName, std::vector<Turn>> consumers_;
  std::set<ObjectName> idle_hooks_;
  std::optional<ApplyStage> last_stage_;
};

}  // namespace

std::vector<StuckWait> stuck_waits(const Release& release) {
  std::vector<StuckWait> waits;
  const WaitFinder finder(release);
  for (const Document* document : release.documents()) {
    for (const ApplyStage& stage : release.stages(*document)) {
      finder.add_waits_of(*document, stage, waits);
    }
  }
  return waits;
}

}  // namespace trawl::cluster::apply
