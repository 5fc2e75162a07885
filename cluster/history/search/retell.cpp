#include "cluster/history/search/retell.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "counterexamples/replay.h"
#include "counterexamples/wording.h"

namespace trawl::cluster::history {
namespace {

using counterexamples::Step;

std::optional<std::size_t> number_after(std::string_view text, std::string_view prefix) {
  std::size_t number = 0;
  const char* end = text.data() + text.size();
  if (!text.starts_with(prefix) || std::from_chars(text.data() + prefix.size(), end, number).ptr != end ||
      text.size() == prefix.size()) {
    return std::nullopt;
  }
  return number;
}

class Teller {
 public:
  Teller(const ir::Program& program, const Script& script)
      : program_(program), script_(script), stepper_(program) {}

  Story tell(const ir::Path& path) && {
    const counterexamples::Replay replay = counterexamples::replay(stepper_, path, {.is_refuted = false});
    tell_scene();
    for (std::size_t number = 0; number < path.moves.size(); ++number) {
      tell_move(path.moves[number], replay.moments[number].state);
    }
    return std::move(story_);
  }

 private:
  void tell_scene() {
    for (const ScriptPod& pod : script_.pods) {
      if (pod.initial) {
        const std::string node = pod.node && pod.is_born_bound ? " on " + script_.nodes[*pod.node].name : "";
        story_.run.initial_notes.push_back(fmt::format("pod {} is there{}", pod.name, node));
      }
    }
  }

  [[nodiscard]] std::string renamed(const std::string& word) const {
    if (const auto pod = number_after(word, "Pod")) {
      return script_.pods.at(*pod - 1).name;
    }
    if (const auto node = number_after(word, "Node")) {
      return script_.nodes.at(*node - 1).name;
    }
    static const std::map<std::string, std::string> plain = {{"Pods", "pods"}, {"Nodes", "nodes"}};
    if (word == "App" || word == "Sets") {
      return script_.name.name;
    }
    return plain.contains(word) ? plain.at(word) : word;
  }

  /// Only the library's words are read, so a name is never taken for one.
  [[nodiscard]] std::string reworded(const std::string& note) const {
    std::string text;
    std::string word;
    bool is_indexed = false;
    for (const char letter : note + '\n') {
      if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '.') {
        word += letter;
      } else if (letter == '[' && word == "Pods") {
        is_indexed = true;
        word.clear();
      } else {
        text += renamed(std::exchange(word, ""));
        text += letter == ']' && std::exchange(is_indexed, false) ? "" : std::string(1, letter);
      }
    }
    text.pop_back();
    return text;
  }

  [[nodiscard]] std::string actor_of(ir::InstanceId instance) const {
    const ir::Action& action = program_.action_of(instance);
    const std::string& component = action.component;
    const ir::Arguments& arguments = program_.instances[instance].arguments;
    const bool is_copy = !arguments.empty() &&
                         action.parameters.types.front()->kind == model::TypeKind::Symmetric &&
                         action.parameters.types.front()->name.ends_with(".Id");
    const std::string copy = is_copy ? fmt::format(" {}", arguments.front()) : "";
    if (component.starts_with("App")) {
      if (component.ends_with("Watch")) {
        return "pod cache" + copy;
      }
      if (action.name != "sync" && action.name != "report") {
        return "controller manager" + copy;
      }
      return (component.starts_with("App.Sets") ? "ReplicaSet" : script_.name.kind) + " controller" + copy;
    }
    static const std::vector<std::pair<std::string, std::string>> actors = {{"Placement", "scheduler"},
                                                                            {"Kubelets", "kubelet"},
                                                                            {"Lifecycle", "node controller"},
                                                                            {"Taints", "taint manager"},
                                                                            {"K.Pods", "API server"}};
    const auto found =
        std::ranges::find_if(actors, [&](const auto& each) { return component.starts_with(each.first); });
    return found == actors.end() ? "user" : found->second + copy;
  }

  static counterexamples::Place place_of(const Place& place) {
    return {place.file, static_cast<std::size_t>(place.line), ""};
  }

  void tell_event(const Event& event, bool is_given, Step& step, std::vector<std::string>& headlines) const {
    headlines.push_back(event.text);
    step.place = place_of(event.place);
    if (is_given &&
        (event.what == What::NodeChanged || event.actor == Actor::Outsider || event.what == What::Stopped)) {
      step.instance = "given";
    }
  }

  void tell_move(const ir::Move& move, ir::Bits state) {
    model::Choices choices(move.choices);
    counterexamples::Listener listener(program_, names_, &choices);
    stepper_.step(move.instance, state, choices, &listener);
    const ir::Action& action = program_.action_of(move.instance);
    Step step{.action = action.full_name(), .instance = actor_of(move.instance)};
    std::vector<std::string> headlines;
    bool is_manual = false;
    for (const std::string& note : listener.notes) {
      if (const auto event = number_after(note, "@event ")) {
        tell_event(script_.events[*event], action.name == "play", step, headlines);
      } else if (const auto act = number_after(note, "@act ")) {
        tell_act(script_.acts[*act], step, headlines);
      } else if (note == "@garbage") {
        step.instance = "garbage collector";
      } else if (note == "@manual") {
        is_manual = true;
      } else {
        step.notes.push_back(reworded(note));
      }
    }
    for (const std::string& fault :
         action.component == "Kubelets" ? std::vector<std::string>() : listener.faults) {
      step.faults.push_back(fault.substr(fault.rfind('.') + 1));
      ++story_.faults[step.faults.back()];
    }
    if (is_manual && step.faults.empty()) {
      story_.assumptions.push_back(
          {{step.place.file, static_cast<int>(step.place.line)}, headlines.front() + " by a user"});
    }
    if (!headlines.empty()) {
      step.notes = std::move(headlines);
    }
    if (!step.notes.empty()) {
      story_.run.steps.push_back(std::move(step));
    }
  }

  void tell_act(const Act& act, Step& step, std::vector<std::string>& headlines) {
    headlines.push_back(act.text);
    if (act.is_inferred) {
      story_.assumptions.push_back({act.place, act.text});
    } else {
      step.place = place_of(act.place);
    }
  }

  const ir::Program& program_;
  const Script& script_;
  counterexamples::Stepper stepper_;
  counterexamples::IdentityNames names_;
  Story story_;
};

}  // namespace

Story retell(const ir::Program& program, const ir::Path& path, const Script& script) {
  return Teller(program, script).tell(path);
}

}  // namespace trawl::cluster::history
