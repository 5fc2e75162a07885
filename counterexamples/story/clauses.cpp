#include "counterexamples/story/clauses.h"

#include <fmt/format.h>

#include <algorithm>

namespace trawl::counterexamples {
namespace {

constexpr std::size_t most_fields = 6;

std::string joined(std::vector<std::string> items) {
  if (items.size() > most_fields + 1) {
    const std::size_t more = items.size() - most_fields;
    items.resize(most_fields);
    items.push_back(fmt::format("and {} more", more));
  }
  return fmt::format("{}", fmt::join(items, ", "));
}

std::string in_brackets(const std::string& text) {
  return text.empty() ? "" : " (" + text + ")";
}

std::string labelled(const std::string& name, const std::string& value) {
  return name.empty() ? value : name + ": " + value;
}

std::string fields_text(const std::vector<NamedValue>& fields) {
  std::vector<std::string> items;
  for (const NamedValue& field : fields) {
    items.push_back(labelled(field.name, field.value));
  }
  return joined(std::move(items));
}

/// Where an object is introduced, it is plain enough which fields are of the spec and which of the status.
std::string short_fields_text(std::vector<NamedValue> fields) {
  for (NamedValue& field : fields) {
    if (field.name.starts_with("spec.") || field.name.starts_with("status.")) {
      field.name.erase(0, field.name.find('.') + 1);
    }
  }
  return fields_text(fields);
}

struct VerbForms {
  std::string_view bare;
  std::string_view present;
  bool is_of_status = false;
};

VerbForms forms_of(Verb verb) {
  switch (verb) {
    case Verb::Get:
      return {"read", "reads"};
    case Verb::List:
      return {"list", "lists"};
    case Verb::Create:
      return {"create", "creates"};
    case Verb::Patch:
    case Verb::PatchStatus:
      return {"patch", "patches", verb == Verb::PatchStatus};
    case Verb::Apply:
    case Verb::ApplyStatus:
      return {"apply", "applies", verb == Verb::ApplyStatus};
    case Verb::Bind:
      return {"bind", "binds"};
    case Verb::Evict:
      return {"evict", "evicts"};
    case Verb::Delete:
      return {"delete", "deletes"};
    default:
      return {"update", "updates", verb == Verb::UpdateStatus};
  }
}

std::string read_clause(const Fact& fact, const std::string& object) {
  const char* how = fact.route == Route::Cache                                 ? " from its cache"
                    : fact.route == Route::Request && !fact.object.is_external ? " live"
                                                                               : "";
  if (fact.effect == Effect::Refused) {
    return fact.route == Route::Cache ? fmt::format("finds no {} in its cache", fact.object.text)
                                      : fmt::format("reads {}{}: {}", object, how, fact.error);
  }
  const std::string found = fields_text(fact.fields);
  if (fact.object.kind.empty() && fact.route == Route::Direct && !found.empty()) {
    return fmt::format("sees {} {} {}", object, fact.fields.front().name.empty() ? "as" : "with", found);
  }
  return fmt::format("{} {}{}{}", forms_of(fact.verb).present, object, how,
                     in_brackets(found.empty() && fact.verb == Verb::List ? "none" : found));
}

std::string write_clause(const Fact& fact, const std::string& target) {
  const std::string call = fmt::format("{} {}", forms_of(fact.verb).present, target);
  const bool deletes = fact.verb == Verb::Delete || fact.verb == Verb::Evict;
  if (fact.effect == Effect::Unchanged) {
    return call + ", which changes nothing";
  }
  if (deletes) {
    return fact.effect == Effect::Removed
               ? call
               : call + ", which stays as Terminating" + in_brackets(fields_text(fact.fields));
  }
  if (fact.changes.size() == 1 && fact.changes.front().name.empty()) {
    return call + " to " + fact.changes.front().after;
  }
  return call +
         in_brackets(fact.changes.empty() ? short_fields_text(fact.fields) : changes_text(fact.changes)) +
         (fact.effect == Effect::Removed ? ", and with that it is gone" : "");
}

std::string target_of(const Fact& fact, const std::string& object) {
  // The fields that change say as much.
  if (!forms_of(fact.verb).is_of_status || !fact.changes.empty()) {
    return object;
  }
  return object == "it" ? "its status" : "the status of " + object;
}

std::string crash_clause(const Fact& crash) {
  if (crash.abandoned.empty()) {
    return crash.words.empty() ? "crashes" : crash.words;
  }
  const Fact& write = crash.abandoned.front();
  return fmt::format("crashes just before it would {} {}", forms_of(write.verb).bare,
                     target_of(write, write.object.text));
}

std::string call_clause(const Fact& fact, const std::string& object) {
  const std::string target = target_of(fact, object);
  const std::string attempt = fmt::format("tries to {} {}", forms_of(fact.verb).bare, target);
  if (fact.effect == Effect::Dropped) {
    return attempt + ", but the request never arrives";
  }
  if (fact.effect == Effect::Delayed) {
    return attempt + ", and gives up while the request is still on its way";
  }
  if (!is_write(fact.verb)) {
    return read_clause(fact, object);
  }
  return fact.effect == Effect::Refused ? fmt::format("{}, and is refused: {}", attempt, fact.error)
                                        : write_clause(fact, target);
}

}  // namespace

std::string clause_of(const Fact& fact, const std::string& object) {
  std::string clause = fact.words;
  if (fact.verb == Verb::Begin) {
    clause = "reconciles " + object;
  } else if (fact.verb == Verb::Hear && clause.empty()) {
    clause = (fact.object.key.empty() ? "fills its cache of " : "hears of a change to ") + object;
  } else if (fact.verb == Verb::Crash) {
    clause = crash_clause(fact);
  } else if (fact.verb != Verb::Say && clause.empty()) {
    clause = call_clause(fact, object);
  }
  return (fact.route == Route::Late ? "gets the delayed request, and " : "") + clause +
         (fact.is_reply_lost ? ", but the reply is lost and it sees a timeout" : "");
}

std::string clause_of(const Fact& fact) {
  return clause_of(fact, fact.object.text);
}

std::string main_clause(const StepFacts& step) {
  const auto rank = [](const Fact& fact) {
    if (fact.is_routine || fact.verb == Verb::Begin || (fact.verb == Verb::Say && fact.words.empty())) {
      return 0;
    }
    if (is_write(fact.verb)) {
      return !fact.words.empty() ? 2 : fact.effect == Effect::Unchanged ? 3 : 5;
    }
    return fact.verb == Verb::Get || fact.verb == Verb::List ? 1 : 4;
  };
  const auto main =
      std::max_element(step.facts.rbegin(), step.facts.rend(),
                       [&](const Fact& left, const Fact& right) { return rank(left) < rank(right); });
  const int best = main == step.facts.rend() ? 0 : rank(*main);
  if (best > 1 || (best > 0 && step.changes.empty())) {
    Fact deed = *main;
    deed.is_reply_lost = false;
    return clause_of(deed);
  }
  std::vector<std::string> settings;
  for (const Change& change : step.changes) {
    settings.push_back(change.name + " to " + change.after);
  }
  return settings.empty() ? "" : "sets " + joined(std::move(settings));
}

std::string sight_text(const OutdatedRead& read) {
  const Discrepancy& first = read.discrepancies.front();
  if (first.form != Discrepancy::Form::Value) {
    return (first.form == Discrepancy::Form::Missing ? "no " : "") + read.object.text;
  }
  std::vector<NamedValue> fields;
  for (const Discrepancy& wrong : read.discrepancies) {
    fields.push_back({wrong.field, wrong.seen});
  }
  return read.object.text + (first.field.empty() ? " as " : " with ") + fields_text(fields);
}

std::string correction_text(const OutdatedRead& read) {
  const Discrepancy& first = read.discrepancies.front();
  const std::string since = read.changed_in == 0 ? "" : fmt::format(" since step {}", read.changed_in);
  switch (first.form) {
    case Discrepancy::Form::Missing:
      return fmt::format("{} exists{}", read.object.text, since);
    case Discrepancy::Form::Gone:
      return fmt::format("{} is gone{}", read.object.text, since);
    case Discrepancy::Form::Replaced:
      return fmt::format("the name belongs to a new object, {},{}", first.truth, since);
    case Discrepancy::Form::Value:
      break;
  }
  std::vector<std::string> truths;
  for (const Discrepancy& wrong : read.discrepancies) {
    truths.push_back(fmt::format("{} is {}", wrong.field.empty() ? "it" : wrong.field, wrong.truth));
  }
  return joined(std::move(truths)) + since;
}

bool misleads(const OutdatedRead& read) {
  return read.bearing != OutdatedRead::Bearing::None && !read.discrepancies.empty();
}

std::string changes_text(const std::vector<Change>& changes) {
  std::vector<std::string> items;
  for (const Change& change : changes) {
    items.push_back(labelled(change.name, change.before + " -> " + change.after));
  }
  return joined(std::move(items));
}

std::string portrait_label(const Portrait& portrait) {
  const bool is_plain_value =
      portrait.object.kind.empty() && portrait.fields.size() == 1 && portrait.fields.front().name.empty();
  return portrait.object.text + (is_plain_value ? " = " + portrait.fields.front().value
                                                : in_brackets(short_fields_text(portrait.fields)));
}

std::string portrait_sentence(const Portrait& portrait) {
  if (portrait.fields.empty()) {
    return portrait.object.text + (portrait.is_absent ? " does not exist" : " exists");
  }
  return portrait.object.text + (portrait.fields.front().name.empty() ? " is " : " has ") +
         fields_text(portrait.fields);
}

std::string listed(const std::vector<std::string>& items) {
  if (items.size() < 2) {
    return items.empty() ? "" : items.front();
  }
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

}  // namespace trawl::counterexamples
