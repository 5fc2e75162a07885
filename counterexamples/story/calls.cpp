#include "counterexamples/story/calls.h"

#include <algorithm>
#include <array>
#include <utility>

namespace trawl::counterexamples {
namespace {

constexpr auto verbs = std::to_array<std::pair<std::string_view, Verb>>({
    {"get", Verb::Get},
    {"list", Verb::List},
    {"create", Verb::Create},
    {"update", Verb::Update},
    {"update_status", Verb::UpdateStatus},
    {"patch", Verb::Patch},
    {"patch_status", Verb::PatchStatus},
    {"apply", Verb::Apply},
    {"apply_status", Verb::ApplyStatus},
    {"bind", Verb::Bind},
    {"evict", Verb::Evict},
    {"delete", Verb::Delete},
});

/// The whole kind, if the record names no object.
ObjectName object_of(const NoteRecord& record, const DeclaredKind& kind) {
  const std::optional<ValueView> name = record.value("name");
  return name && !name->is_none() ? Vocabulary::object(kind, name->number(), record.names)
                                  : Vocabulary::whole(kind);
}

/// One of an array of objects.
ValueView element(ValueView objects, std::int64_t key) {
  const ir::Type& type = *objects.type;
  return objects.part(type.element, static_cast<std::size_t>(key - type.key->lo) * type.element->bits);
}

}  // namespace

SourceLine users_place(Span span) {
  return span.in_library() ? SourceLine() : place_of(span);
}

void CallReader::read(const std::vector<NoteRecord>& records, const ir::Action& action, StepFacts& step) {
  action_ = &action;
  step_ = &step;
  route_ = Route::Direct;
  for (const NoteRecord& record : records) {
    take(record);
  }
  end_call();
  if (!fault_.empty() || !words_of_write_.empty()) {
    add({.words = std::exchange(words_of_write_, "")});
  }
}

void CallReader::take(const NoteRecord& record) {
  if (record.note == nullptr) {
    if (!fault_.empty()) {
      add({});
    }
    fault_ = record.fault;
    return;
  }
  const DeclaredKind* kind = vocabulary_.kind_named(record.component("kind"));
  const bool is_call = record.note->is_from_library && kind != nullptr && take_call(record, *kind);
  if (!is_call && !record.note->texts.empty()) {
    say(record);
  }
}

void CallReader::say(const NoteRecord& record) {
  const std::string_view tag = record.tag();
  const bool is_library = record.note->is_from_library;
  if (is_library && tag == "writes") {
    words_of_write_ = vocabulary_.words(record);
    return;
  }
  // A user's handler can run within a routine action of the library.
  const bool is_plumbing = action_->is_routine && action_->span.in_library() == is_library;
  add({.verb = is_library && tag == "crash" ? Verb::Crash : Verb::Say,
       .words = vocabulary_.words(record),
       .place = users_place(record.note->span),
       .is_routine = tag == "routine" || (is_plumbing && tag.empty()),
       .is_reason = tag == "because"});
}

bool CallReader::take_call(const NoteRecord& record, const DeclaredKind& kind) {
  const std::string_view tag = record.tag();
  if (const auto* verb = std::ranges::find(verbs, tag, [](const auto& entry) { return entry.first; });
      verb != verbs.end()) {
    open(verb->second, record, kind);
  } else if (tag == "arrives" || tag == "arrives_late") {
    route_ = tag == "arrives" ? Route::Request : Route::Late;
    has_arrived_ = call_.has_value();
  } else if (tag == "stores") {
    take_write(record, kind);
  } else if (tag == "reads" || tag == "recalls") {
    take_read(record, kind, tag == "reads" ? route_ : Route::Cache);
  } else if (tag == "begins" || tag == "hears") {
    add({.verb = tag == "begins" ? Verb::Begin : Verb::Hear,
         .object = object_of(record, kind),
         .is_routine = tag == "hears"});
  } else if (tag == "relists") {
    add({.verb = Verb::Hear,
         .object = Vocabulary::whole(kind),
         .words = vocabulary_.words(record),
         .is_routine = true});
  } else if (tag == "loses_reply") {
    lose_reply();
  } else if (call_ && (tag == "refuses" || tag == "drops" || tag == "delays")) {
    route_ = tag == "refuses" ? route_ : Route::Request;
    Fact fact = close(call_->verb, record, kind);
    fact.effect = tag == "refuses" ? Effect::Refused : tag == "drops" ? Effect::Dropped : Effect::Delayed;
    if (const std::optional<ValueView> error = record.value("error")) {
      fact.error = vocabulary_.text(*error, record.names);
    }
    add(std::move(fact));
  } else {
    return false;
  }
  return true;
}

/// The server's own note of a call that is open adds only the object's name.
void CallReader::open(Verb verb, const NoteRecord& record, const DeclaredKind& kind) {
  if (call_ && (call_->object.kind != kind.component || !is_write(call_->verb))) {
    end_call();
    call_.reset();
  }
  if (!call_) {
    call_ = Fact{.verb = verb, .object = Vocabulary::whole(kind), .place = users_place(record.note->span)};
    if (is_write(verb)) {
      call_->object.text = kind.is_external ? "an object in " + call_->object.text : "a " + kind.noun;
    }
  }
  if (ObjectName object = object_of(record, kind); !object.key.empty()) {
    call_->object = std::move(object);
  }
}

Fact CallReader::close(Verb verb, const NoteRecord& record, const DeclaredKind& kind) {
  Fact fact{.verb = verb, .object = Vocabulary::whole(kind), .place = users_place(record.note->span)};
  if (call_ && call_->object.kind == kind.component && is_write(call_->verb) == is_write(verb)) {
    fact = *std::exchange(call_, std::nullopt);
    has_arrived_ = false;
  }
  fact.route = std::exchange(route_, Route::Direct);
  return fact;
}

void CallReader::take_write(const NoteRecord& record, const DeclaredKind& kind) {
  const std::int64_t key = record.value("name").value().number();
  const Picture before = vocabulary_.picture(kind, key, record.value("before").value(), record.names);
  const Picture after = vocabulary_.picture(kind, key, record.value("after").value(), record.names);
  const bool remains = record.value("remains").value().number() != 0;
  Fact fact = close(after.is_absent    ? Verb::Delete
                    : before.is_absent ? Verb::Create
                                       : Verb::Update,
                    record, kind);
  fact.object = after.is_absent ? before.object : after.object;
  fact.words = std::exchange(words_of_write_, "");
  if (before.is_absent) {
    fact.effect = remains ? Effect::Done : Effect::Unchanged;
    fact.fields = vocabulary_.portrait(after).fields;
    add(std::move(fact));
    return;
  }
  for (const Discrepancy& change :
       after.is_absent ? std::vector<Discrepancy>() : discrepancies(before, after)) {
    fact.changes.push_back({change.field, change.seen, change.truth});
  }
  fact.effect = !remains ? Effect::Removed : fact.changes.empty() ? Effect::Unchanged : Effect::Done;
  if (remains && (fact.verb == Verb::Delete || fact.verb == Verb::Evict)) {
    fact.fields = vocabulary_.portrait(after).fields;
    std::erase_if(fact.fields, [](const NamedValue& field) { return field.name != "finalizers"; });
  }
  add(std::move(fact));
}

void CallReader::take_read(const NoteRecord& record, const DeclaredKind& kind, Route route) {
  const std::optional<ValueView> name = record.value("name");
  const ValueView seen = record.value("seen").value();
  const std::optional<ValueView> truth = record.value("truth");
  Fact fact = close(Verb::Get, record, kind);
  fact.verb = name ? Verb::Get : Verb::List;
  fact.route = route;
  const std::int64_t first = name ? name->number() : seen.type->key->lo;
  for (std::int64_t key = first; key <= (name ? first : seen.type->key->hi); ++key) {
    const Picture found = vocabulary_.picture(kind, key, name ? seen : element(seen, key), record.names);
    if (name) {
      fact.object = found.object;
      fact.effect = found.is_absent ? Effect::Refused : Effect::Done;
      fact.error = found.is_absent ? "NotFound" : "";
      fact.fields = kind.is_external ? vocabulary_.portrait(found).fields : std::vector<NamedValue>();
    } else if (!found.is_absent) {
      fact.fields.push_back({"", found.object.text});
    }
    if (!truth) {
      continue;
    }
    const Picture real = vocabulary_.picture(kind, key, name ? *truth : element(*truth, key), record.names);
    if (std::vector<Discrepancy> wrong = discrepancies(found, real); !wrong.empty()) {
      step_->outdated_reads.push_back(
          {.object = found.is_absent ? real.object : found.object,
           .source = route == Route::Cache ? OutdatedRead::Source::Cache : OutdatedRead::Source::Server,
           .discrepancies = std::move(wrong),
           .cell = whole_of(*kind.store).at(key).offset});
    }
  }
  add(std::move(fact));
}

void CallReader::lose_reply() {
  const std::string fault = std::exchange(fault_, "");
  end_call();
  std::vector<Fact>& facts = step_->facts;
  const auto request = std::find_if(facts.rbegin(), facts.rend(),
                                    [](const Fact& fact) { return fact.route == Route::Request; });
  Fact& fact = request != facts.rend() ? *request : facts.emplace_back(Fact{.words = "sends a request"});
  fact.is_reply_lost = true;
  fact.fault = fault;
}

/// A write that has arrived, and of which the server has said nothing, has changed nothing.
void CallReader::end_call() {
  if (std::exchange(has_arrived_, false) && call_) {
    Fact fact = *std::exchange(call_, std::nullopt);
    fact.route = std::exchange(route_, Route::Direct);
    fact.effect = Effect::Unchanged;
    fact.words = std::exchange(words_of_write_, "");
    if (is_write(fact.verb)) {
      add(std::move(fact));
    }
  }
}

void CallReader::add(Fact fact) {
  fact.fault = std::exchange(fault_, "");
  fact.is_routine = fact.is_routine && fact.fault.empty();
  step_->facts.push_back(std::move(fact));
}

}  // namespace trawl::counterexamples
