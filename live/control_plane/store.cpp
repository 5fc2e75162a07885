#include "live/control_plane/store.h"

#include <algorithm>
#include <utility>

namespace trawl::live {
namespace {

/// As both ends of a range, it means every key.
const std::string lowest_key = to_base64(std::string(1, '\0'));

std::int64_t number_at(const Json& value, std::string_view path) {
  return std::atoll(text_at(value, path).c_str());
}

/// Addresses are the server's too, but go with the Services that have them.
bool is_servers_own(const Json& object) {
  const Json& managers = at(object, "metadata/managedFields");
  const auto is_server = [](const Json& entry) { return text_at(entry, "manager") == "kube-apiserver"; };
  const bool is_marked =
      at(object, "metadata/labels").contains("kube-aggregator.kubernetes.io/automanaged") ||
      text_at(object, "apiVersion").starts_with("flowcontrol.apiserver.k8s.io/");
  return is_marked || (!managers.empty() && std::all_of(managers.begin(), managers.end(), is_server) &&
                       text_at(object, "kind") != "IPAddress");
}

Json removal_of(const std::string& key) {
  return {{"request_delete_range", {{"key", to_base64(key)}}}};
}

}  // namespace

Store::Store(Https& https, int port) : etcd_(https, port, ""), watch_(etcd_.connect()) {
  const Json request = {
      {"create_request",
       {{"key", lowest_key}, {"range_end", lowest_key}, {"start_revision", 1}, {"fragment", true}}}};
  if (!etcd_.call("POST", "/v3/kv/range", {{"key", lowest_key}}).is_success() ||
      !watch_->ask({"POST", "/v3/watch", {}, json_text(request)}).is_success()) {
    throw ConnectionLost("etcd is not ready");
  }
  follower_ = std::thread([this] { follow(); });
}

Store::~Store() {
  watch_->cut();
  follower_.join();
}

void Store::follow() {
  try {
    std::string unread;
    std::vector<Json> messages;
    while (const std::optional<std::string> part = watch_->next_part()) {
      unread += *part;
      for (std::size_t end = 0; (end = unread.find('\n')) != std::string::npos; unread.erase(0, end + 1)) {
        messages.push_back(parse_or_null(std::string_view(unread).substr(0, end)));
        if (at(messages.back(), "result/fragment") == true) {
          continue;
        }
        const std::scoped_lock lock(mutex_);
        for (const Json& message : std::exchange(messages, {})) {
          for (const Json& event : at(message, "result/events")) {
            record(event);
          }
        }
        has_advanced_.notify_all();
      }
    }
  } catch (const ConnectionLost&) {  // NOLINT(bugprone-empty-catch): `catch_up` reports it.
  }
  const std::scoped_lock lock(mutex_);
  is_lost_ = true;
  has_advanced_.notify_all();
}

void Store::record(const Json& event) {
  const std::string key = from_base64(text_at(event, "kv/key"));
  revision_ = number_at(event, "kv/mod_revision");
  Json object = parse_or_null(from_base64(text_at(event, "kv/value")));
  if (object.is_object()) {
    object["metadata"]["resourceVersion"] = std::to_string(revision_);
    changes_.push_back({key, objects_[key] = std::make_shared<const Json>(std::move(object))});
  } else if (objects_.erase(key) != 0) {
    changes_.push_back({key, nullptr});
  }
}

std::int64_t Store::catch_up() {
  const std::int64_t latest =
      number_at(etcd_.call("POST", "/v3/kv/range", {{"key", lowest_key}}).body, "header/revision");
  std::unique_lock lock(mutex_);
  has_advanced_.wait(lock, [&] { return revision_ >= latest || is_lost_; });
  if (is_lost_ || latest == 0) {
    throw ConnectionLost("etcd no longer answers");
  }
  return latest;
}

std::vector<StoreChange> Store::take_changes() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(changes_, {});
}

std::map<std::string, Object> Store::objects() {
  const std::scoped_lock lock(mutex_);
  return objects_;
}

void Store::remember() {
  catch_up();
  const std::scoped_lock lock(mutex_);
  remembered_ = objects_;
}

void Store::commit(const Json& operations) {
  if (const Answer answer = etcd_.call("POST", "/v3/kv/txn", {{"success", operations}});
      !answer.is_success()) {
    throw ConnectionLost("etcd refuses to put the cluster back: " + answer.message());
  }
}

bool Store::restore() {
  const auto stored_form = [](Json object) {
    object["metadata"].erase("resourceVersion");
    return object;
  };
  catch_up();
  take_changes();
  const std::map<std::string, Object> present = objects();
  Json operations = Json::array();
  for (const auto& [key, object] : present) {
    if (!remembered_.contains(key) && !is_servers_own(*object)) {
      operations.push_back(removal_of(key));
    }
  }
  for (const auto& [key, object] : remembered_) {
    const auto now = present.find(key);
    if (now == present.end() || (now->second != object && !is_servers_own(*now->second) &&
                                 stored_form(*now->second) != stored_form(*object))) {
      operations.push_back(
          {{"request_put",
            {{"key", to_base64(key)}, {"value", to_base64(json_text(stored_form(*object)))}}}});
    }
  }
  if (!operations.empty()) {
    commit(operations);
  }
  return !operations.empty();
}

void Store::remove_leases() {
  catch_up();
  Json operations = Json::array();
  for (const auto& [key, object] : objects()) {
    if (key.starts_with("/registry/leases/") && !remembered_.contains(key) && !is_servers_own(*object)) {
      operations.push_back(removal_of(key));
    }
  }
  commit(operations);
}

bool is_judged(const Json& object) {
  const std::string kind = text_at(object, "kind");
  const std::string version = text_at(object, "apiVersion");
  const bool is_stock = version == "v1" || version.find(".k8s.io/") != std::string::npos;
  const bool is_bookkeeping =
      kind == "Event" || kind == "Lease" || kind == "RangeAllocation" || kind == "IPAddress";
  return !(is_stock && is_bookkeeping) && !is_servers_own(object);
}

}  // namespace trawl::live
