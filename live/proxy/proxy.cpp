#include "live/proxy/proxy.h"

#include <fmt/format.h>

#include <algorithm>

namespace trawl::live {
namespace {

constexpr int http_unauthorised = 401;

/// In a time that does not depend on where they differ.
bool is_same_secret(const std::string& given, const std::string& wanted) {
  unsigned difference = given.size() == wanted.size() ? 0 : 1;
  for (std::size_t at = 0; at < std::min(given.size(), wanted.size()); ++at) {
    difference |= static_cast<unsigned char>(given[at] ^ wanted[at]);
  }
  return difference == 0;
}

/// No Lease is found, and whatever is written seems to be accepted.
HttpResponse grant_lease(const HttpRequest& request, const Call& call) {
  if (!call.is_write()) {
    return status_response(http_not_found, "NotFound", fmt::format("lease \"{}\" not found", call.name));
  }
  const auto type = request.headers.find("content-type");
  const bool is_whole = type != request.headers.end() && call.verb != "patch";
  return {call.verb == "create" ? 201 : 200,
          {{"content-type", is_whole ? type->second : "application/json"}},
          request.body};
}

/// What a server sends first for `sendInitialEvents`, which it cannot do on an older etcd.
std::string initial_events(const Json& list) {
  std::string kind = text_at(list, "kind");
  kind.erase(std::min(kind.rfind("List"), kind.size()));
  const Json type = {{"apiVersion", at(list, "apiVersion")}, {"kind", kind}};
  std::string events;
  const auto add = [&](const char* what, Json object) {
    object.update(type);
    events += json_text({{"type", what}, {"object", object}}) + "\n";
  };
  for (const Json& item : at(list, "items")) {
    add("ADDED", item);
  }
  add("BOOKMARK", {{"metadata",
                    {{"resourceVersion", at(list, "metadata/resourceVersion")},
                     {"annotations", {{"k8s.io/initial-events-end", "true"}}}}}});
  return events;
}

HttpRequest list_for(HttpRequest watch, const Call& call) {
  watch.target = call.target_with({{"watch", ""},
                                   {"sendInitialEvents", ""},
                                   {"resourceVersion", ""},
                                   {"resourceVersionMatch", ""},
                                   {"allowWatchBookmarks", ""}});
  std::string& accept = watch.headers["accept"];
  accept = accept.find("as=PartialObjectMetadata") == std::string::npos
               ? "application/json"
               : "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
  return watch;
}

class InFlight {
 public:
  InFlight(Session& session, bool counts) : session_(session), amount_(counts ? 1 : 0) { add(amount_); }
  InFlight(const InFlight&) = delete;
  InFlight& operator=(const InFlight&) = delete;
  ~InFlight() { add(-amount_); }

 private:
  void add(int amount) {
    const std::scoped_lock lock(session_.mutex);
    session_.in_flight += amount;
  }

  Session& session_;
  int amount_;
};

}  // namespace

Proxy::Proxy(Https& https, Session& session, Client& server, WriteGate& gate)
    : session_(session), server_(server), gate_(gate), listener_(https.listen()), acceptor_([this] {
        accept_all();
      }) {}

Proxy::~Proxy() {
  listener_->close();
  acceptor_.join();
  {
    const std::scoped_lock lock(session_.mutex);
    session_.is_over = true;
    for (Copy& copy : session_.copies) {
      copy.is_cut_off = true;
    }
    for (const Visit& visit : visits_) {
      for (Connection* connection : {visit.client.get(), visit.stream.get()}) {
        if (connection != nullptr) {
          connection->cut();
        }
      }
    }
    session_.has_changed.notify_all();
  }
  for (Visit& visit : visits_) {
    visit.thread.join();
  }
}

void Proxy::accept_all() {
  while (std::unique_ptr<Connection> client = listener_->accept()) {
    const std::scoped_lock lock(session_.mutex);
    visits_.remove_if([](Visit& visit) { return visit.is_over && (visit.thread.join(), true); });
    Visit& visit = visits_.emplace_back(Visit{.client = std::move(client)});
    try {
      visit.thread = std::thread([this, &visit] { serve(visit); });
    } catch (const std::system_error&) {
      visits_.pop_back();
    }
  }
}

void Proxy::serve(Visit& visit) {
  try {
    while (true) {
      HttpRequest request = visit.client->receive();
      Copy* copy = sender_of(request);
      if (copy == nullptr) {
        visit.client->respond(status_response(http_unauthorised, "Unauthorized", "Unauthorized"));
        break;
      }
      handle(visit, *copy, std::move(request));
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the client sees the connection close.
  }
  const std::scoped_lock lock(session_.mutex);
  visit.client.reset();
  visit.stream.reset();
  visit.is_over = true;
}

Copy* Proxy::sender_of(const HttpRequest& request) {
  const auto header = request.headers.find("authorization");
  const std::string given = header == request.headers.end() ? "" : header->second;
  const std::string token = given.substr(given.find(' ') + 1);
  const std::scoped_lock lock(session_.mutex);
  const auto found = std::ranges::find_if(
      session_.copies, [&](const Copy& copy) { return is_same_secret(token, copy.token); });
  return found == session_.copies.end() ? nullptr : &*found;
}

void Proxy::handle(Visit& visit, Copy& copy, HttpRequest request) {
  ask_for_json(request);
  const Call call = call_of(request);
  std::unique_lock lock(session_.mutex);
  // A copy that is about to be killed gets no answer, not even a closed connection, which it could act on.
  const auto stall_if_cut_off = [&] {
    if (copy.is_cut_off) {
      session_.has_changed.wait(lock, [&] { return session_.is_over; });
      throw ConnectionLost("the controller is cut off");
    }
  };
  stall_if_cut_off();
  const bool is_granted = call.is_lease && copy.always_leads && call.verb != "list" && call.verb != "watch";
  copy.has_spoken = copy.has_spoken || !call.verb.empty();
  if (!call.is_aside && !call.is_write()) {
    session_.note_look(call.verb.empty() ? "" : call.path + call.parameter("labelSelector"));
    session_.has_watched = session_.has_watched || call.verb == "watch";
  }
  lock.unlock();
  if (call.verb == "watch") {
    relay_watch(visit, copy, std::move(request), call);
    return;
  }
  HttpResponse response;
  if (is_granted) {
    response = grant_lease(request, call);
  } else {
    const InFlight in_flight(session_, !call.is_aside);
    response = call.is_write() && !call.is_aside ? gate_.pass(copy, request, call)
                                                 : read(copy, std::move(request), call);
  }
  lock.lock();
  stall_if_cut_off();
  lock.unlock();
  visit.client->respond(response);
}

HttpResponse Proxy::read(Copy& copy, HttpRequest request, const Call& call) {
  if (call.verb == "list" && !call.is_aside) {
    const std::scoped_lock lock(session_.mutex);
    const bool is_first = copy.sources.insert("list " + call.path).second;
    if (is_first && copy.older_revision && call.parameter("resourceVersion") == "0") {
      copy.got_older_list = true;
      request.target = call.target_with({{"resourceVersion", std::to_string(*copy.older_revision)},
                                         {"resourceVersionMatch", "Exact"},
                                         {"limit", ""}});
    }
  }
  return server_.exchange(std::move(request));
}

void Proxy::await_release(const Copy& copy, const Call& call) {
  std::unique_lock lock(session_.mutex);
  session_.has_changed.wait(lock, [&] {
    const bool is_held = copy.are_events_held || session_.withheld.contains({copy.number, call.resource});
    return session_.is_over || !is_held || call.is_aside;
  });
  if (session_.is_over) {
    throw ConnectionLost("the run is over");
  }
  session_.has_stirred = session_.has_stirred || (!call.is_aside && !session_.is_polling);
}

void Proxy::relay_watch(Visit& visit, Copy& copy, HttpRequest request, const Call& call) {
  std::string first_events;
  HttpResponse head;
  {
    const InFlight in_flight(session_, !call.is_aside);
    if (call.parameter("sendInitialEvents") == "true") {
      const HttpResponse list = server_.exchange(list_for(request, call));
      if (!list.is_success()) {
        visit.client->respond(list);
        return;
      }
      const Json objects = parse_or_null(list.body);
      first_events = initial_events(objects);
      request.target = call.target_with({{"sendInitialEvents", ""},
                                         {"resourceVersionMatch", ""},
                                         {"resourceVersion", text_at(objects, "metadata/resourceVersion")}});
    }
    std::unique_ptr<Connection> stream = server_.connect();
    {
      const std::scoped_lock lock(session_.mutex);
      if (session_.is_over) {
        throw ConnectionLost("the run is over");
      }
      visit.stream = std::move(stream);
      copy.sources.insert("watch " + call.path);
    }
    head = visit.stream->ask(server_.authorised(std::move(request)));
  }
  visit.client->respond_in_parts(head);
  if (!first_events.empty()) {
    visit.client->send_part(first_events);
  }
  while (const std::optional<std::string> part = visit.stream->next_part()) {
    if (head.is_success()) {
      await_release(copy, call);
    }
    visit.client->send_part(*part);
  }
  visit.client->send_part("");
}

}  // namespace trawl::live
