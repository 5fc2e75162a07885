#include "live/proxy/writes.h"

#include <fmt/format.h>

#include <algorithm>

namespace trawl::live {
namespace {

constexpr int http_created = 201;

/// The same for a write that had no effect as for one that had, as when etcd is slow.
HttpResponse failure_response() {
  return status_response(http_server_error, "InternalError",
                         "Internal error occurred: etcdserver: request timed out (a fault of trawl run)");
}

WriteAddress first_address(const Write& write, const StableNames& names) {
  return {write.step, write.verb, write.resource, write.object.name_space,
          names.of(write.object.name, write.generated_from)};
}

Json without_bookkeeping(Json object) {
  if (object.contains("metadata")) {
    object["metadata"].erase("managedFields");
    object["metadata"].erase("resourceVersion");
  }
  return object;
}

bool deletes_something(const Call& call, const Object& before) {
  return before != nullptr && (call.name.empty() ? !at(*before, "items").empty()
                                                 : at(*before, "metadata/deletionTimestamp").is_null());
}

std::string base_of(const std::string& resource) {
  return resource.substr(0, resource.find('/'));
}

}  // namespace

Object WriteGate::look_up(const Call& call) {
  if (call.verb == "create") {
    return nullptr;
  }
  const Call selection{.path = call.path,
                       .query = {{"labelSelector", call.parameter("labelSelector")},
                                 {"fieldSelector", call.parameter("fieldSelector")}}};
  Answer answer = server_.call("GET", selection.target_with({}));
  return answer.is_success() ? std::make_shared<const Json>(std::move(answer.body)) : nullptr;
}

Write WriteGate::describe_write(const Call& call, const Object& before, const Answer& answer) {
  Write write{.verb = call.verb, .resource = call.resource, .before = before};
  const bool is_object =
      answer.is_success() && answer.body.is_object() && text_at(answer.body, "kind") != "Status";
  if (is_object) {
    write.after = std::make_shared<const Json>(answer.body);
    secrets_.add_values_of(answer.body);
  }
  const Json& known = before ? *before : answer.body;
  write.object = {text_at(known, "kind"), call.name_space, text_at(known, "metadata/name")};
  write.generated_from = text_at(known, "metadata/generateName");
  if (write.object.name.empty()) {
    write.object = {"", call.name_space,
                    call.name.empty() ? text_at(answer.body, "details/name") : call.name};
  }
  if (call.verb == "create" && !call.name.empty()) {
    // A binding or an eviction is of an object that may have a generated name.
    write.generated_from = call.name.substr(0, call.name.rfind('-') + 1);
  }
  if (!answer.is_success()) {
    write.error = answer.message();
  } else if (call.verb == "delete") {
    write.is_effective =
        deletes_something(call, before) || (before && is_object &&
                                            at(*before, "metadata/deletionGracePeriodSeconds") !=
                                                at(answer.body, "metadata/deletionGracePeriodSeconds"));
  } else {
    write.is_effective =
        !before || answer.status == http_created ||
        at(*before, "metadata/resourceVersion") != at(answer.body, "metadata/resourceVersion") ||
        at(*before, "metadata/finalizers") != at(answer.body, "metadata/finalizers");
  }
  const std::scoped_lock lock(session_.mutex);
  write.step = session_.step;
  return write;
}

Write WriteGate::predict(const HttpRequest& request, const Call& call, const Object& before) {
  // A delete takes its options from its body if it has one, and would then not be a dry run.
  if (call.verb == "delete") {
    return describe_write(call, before, {before ? 200 : http_not_found, {}});
  }
  HttpRequest trial = request;
  trial.target = call.target_with({{"dryRun", "All"}});
  trial.headers["accept"] = "application/json";
  const Answer answer = answer_of(server_.exchange(trial));
  Write write = describe_write(call, before, answer);
  write.is_effective =
      answer.is_success() && (!before || without_bookkeeping(*before) != without_bookkeeping(answer.body));
  return write;
}

WriteAddress WriteGate::address_of(const Write& write) const {
  WriteAddress address = first_address(write, names_);
  const auto earlier = counts_.find(address);
  address.occurrence += earlier == counts_.end() ? 0 : earlier->second;
  return address;
}

bool WriteGate::fits(const Cue& cue, const Copy& copy, const Call& call) const {
  const auto actor = cast_.find({base_of(cue.resource), cue.object});
  return cue.kind == Cue::Kind::Write && cue.copy == copy.number && cue.resource == call.resource &&
         cue.verb == (call.verb == "patch" ? "update" : call.verb) &&
         (actor == cast_.end() || call.name.empty() || actor->second == call.name);
}

bool WriteGate::may_be_due(const Copy& copy, const Call& call) {
  const std::scoped_lock lock(session_.mutex);
  if (session_.faults_fired < plan_.faults.size()) {
    const WriteAddress& due = plan_.faults[session_.faults_fired].write;
    return due.step == session_.step && due.verb == call.verb && due.resource == call.resource;
  }
  return session_.step >= plan_.cued_step && !session_.are_cues_dropped &&
         std::any_of(plan_.cues.begin() + static_cast<std::ptrdiff_t>(session_.next_cue), plan_.cues.end(),
                     [&](const Cue& cue) { return fits(cue, copy, call); });
}

template <typename Condition>
void WriteGate::park(Lock& lock, Lock& turn, const Copy& copy, const Condition& may_go_on) {
  while (!may_go_on() && !copy.is_cut_off) {
    turn.unlock();
    --session_.in_flight;
    session_.has_changed.wait(lock, [&] { return may_go_on() || copy.is_cut_off; });
    ++session_.in_flight;
    lock.unlock();
    turn.lock();
    lock.lock();
  }
  if (copy.is_cut_off) {
    throw ConnectionLost("the controller is cut off");
  }
}

std::optional<FaultKind> WriteGate::await_cue(Copy& copy, const Call& call, const Write& write, Lock& turn) {
  Lock lock(session_.mutex);
  const auto are_done = [&] { return session_.are_cues_dropped || session_.next_cue == plan_.cues.size(); };
  park(lock, turn, copy, [&] { return are_done() || fits(plan_.cues[session_.next_cue], copy, call); });
  if (are_done()) {
    return std::nullopt;
  }
  lock.unlock();
  const std::int64_t revision = store_.catch_up();
  lock.lock();
  const Cue& cue = plan_.cues[session_.next_cue++];
  session_.cue_revisions.push_back(revision);
  session_.withheld = cue.withheld;
  copy.is_cut_off = cue.fault == FaultKind::Kill;
  // A dry run generates another name than the write will.
  if (!cue.object.empty() && (write.before || write.generated_from.empty())) {
    cast_[{base_of(cue.resource), cue.object}] = write.object.name;
  }
  session_.has_changed.notify_all();
  return cue.fault;
}

std::optional<FaultKind> WriteGate::take_fault(Copy& copy, const Write& write) {
  const std::scoped_lock lock(session_.mutex);
  if (session_.faults_fired == plan_.faults.size() ||
      plan_.faults[session_.faults_fired].write != address_of(write)) {
    return std::nullopt;
  }
  const FaultKind kind = plan_.faults[session_.faults_fired++].kind;
  copy.are_events_held = copy.are_events_held || kind == FaultKind::LostReplyHeld;
  copy.is_cut_off = copy.is_cut_off || kind == FaultKind::Kill || kind == FaultKind::OlderList;
  return kind;
}

HttpResponse WriteGate::pass(Copy& copy, const HttpRequest& request, const Call& call) {
  using enum FaultKind;
  if (call.resource == "secrets") {
    const Json body = parse_or_null(request.body);
    secrets_.add_values_of(
        {{"kind", "Secret"}, {"data", at(body, "data")}, {"stringData", at(body, "stringData")}});
  }
  if (!may_be_due(copy, call)) {
    return forward(copy, request, call, look_up(call), std::nullopt);
  }
  Lock turn(turn_);
  Write write = predict(request, call, look_up(call));
  if (write.is_effective) {
    write.fault = plan_.cues.empty() ? take_fault(copy, write) : await_cue(copy, call, write, turn);
  }
  if (!write.fault) {
    return forward(copy, request, call, look_up(call), std::nullopt);
  }
  Aftermath aftermath{.kind = *write.fault, .copy = &copy, .write = write, .request = request};
  if (write.fault == Fail || write.fault == LateWrite || write.fault == VeryLateWrite) {
    const std::scoped_lock lock(session_.mutex);
    count(write);
    session_.record({.actor = actor_name(copy), .write = write, .is_fault = true});
    if (write.fault != Fail) {
      session_.aftermaths.push_back(aftermath);
    }
    return failure_response();
  }
  if (write.fault == Deposed || write.fault == Rival) {
    Lock lock(session_.mutex);
    const Aftermath& waiting = session_.aftermaths.emplace_back(aftermath);
    park(lock, turn, copy, [&] { return waiting.is_over; });
    lock.unlock();
    return forward(copy, request, call, look_up(call), write.fault);
  }
  aftermath.revision = store_.catch_up();
  forward(copy, request, call, write.before, write.fault);
  const std::scoped_lock lock(session_.mutex);
  if (const int step = write.fault == OlderList ? plan_.faults[session_.faults_fired - 1].as_of_step : 0;
      step != 0 && session_.revisions.contains(step)) {
    aftermath.revision = session_.revisions[step];
  }
  if (write.fault != LostReply) {
    session_.aftermaths.push_back(aftermath);
  }
  return failure_response();
}

HttpResponse WriteGate::forward(Copy& copy, const HttpRequest& request, const Call& call,
                                const Object& before, std::optional<FaultKind> fault) {
  HttpResponse response = server_.exchange(request);
  const Answer answer = answer_of(response);
  Write write = describe_write(call, before, answer);
  write.fault = fault;
  note_outcome(copy, call, write, answer);
  return response;
}

void WriteGate::count(const Write& write) {
  const WriteAddress address = first_address(write, names_);
  ++counts_[address];
  session_.note_change();
  if (awaited_retry_ && awaited_retry_->first == address && !session_.retry_delay) {
    session_.retry_delay = Clock::now() - awaited_retry_->second;
  }
  if (write.fault) {
    session_.has_trouble = true;
    awaited_retry_ = awaited_retry_.value_or(std::pair(address, Clock::now()));
  }
}

void WriteGate::note_outcome(const Copy& copy, const Call& call, const Write& write, const Answer& answer) {
  const auto key_of = [&](const std::string& name) {
    return fmt::format("{} {} {} {}", call.verb, call.resource, call.name_space,
                       names_.of(name, write.generated_from));
  };
  const std::scoped_lock lock(session_.mutex);
  if (answer.is_success()) {
    session_.errors.erase(key_of(write.object.name));
    session_.errors.erase(key_of(""));
    if (write.is_effective) {
      count(write);
      session_.record({.actor = actor_name(copy), .write = write, .is_fault = write.fault.has_value()});
    } else {
      session_.note_look(key_of(write.object.name));
    }
    return;
  }
  const bool exists = text_at(answer.body, "reason") == "AlreadyExists";
  // Each refusal of a create may come with a newly generated name.
  const std::string key = key_of(call.verb == "create" && !exists ? "" : write.object.name);
  ErrorStreak& streak = session_.errors[key];
  const Clock::time_point now = Clock::now();
  streak = {.write = write,
            .count = streak.count + 1,
            .first = streak.count == 0 ? now : streak.first,
            .last = now,
            .gap = streak.count == 0 ? Duration() : now - streak.last,
            .is_harmless = exists || (call.verb == "delete" && answer.status == http_not_found)};
  if (streak.is_harmless && (!session_.habits || session_.habits->contains(key))) {
    session_.note_look(key);
    return;
  }
  session_.has_trouble = true;
  session_.record({.actor = actor_name(copy), .write = write, .is_fault = write.fault.has_value()});
}

void WriteGate::land(const Aftermath& late) {
  const Call call = call_of(late.request);
  const Object before = look_up(call);
  Write write = describe_write(call, before, answer_of(server_.exchange(late.request)));
  const std::scoped_lock lock(session_.mutex);
  session_.record(
      {.actor = "network", .words = "delivers the late write", .write = std::move(write), .is_fault = true});
}

std::vector<WriteAddress> addresses_in(const std::vector<JournalEntry>& journal, const StableNames& names) {
  std::map<WriteAddress, int> counts;
  std::vector<WriteAddress> addresses;
  for (const JournalEntry& entry : journal) {
    if (entry.write && entry.write->is_effective && entry.words.empty()) {
      WriteAddress address = first_address(*entry.write, names);
      address.occurrence = ++counts[address];
      addresses.push_back(std::move(address));
    }
  }
  return addresses;
}

}  // namespace trawl::live
