#include "live/proxy/call.h"

#include <fmt/format.h>

#include <sstream>
#include <vector>

#include "live/objects/object.h"

namespace trawl::live {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) {
      parts.push_back(part);
    }
  }
  return parts;
}

std::string verb_of(const std::string& method, const Call& call, bool is_watch) {
  const std::map<std::string, std::string> writes = {
      {"POST", "create"}, {"PUT", "update"}, {"PATCH", "patch"}, {"DELETE", "delete"}};
  if (const auto write = writes.find(method); write != writes.end()) {
    return write->second;
  }
  const std::string watch = call.parameter("watch");
  if (is_watch || (call.query.contains("watch") && watch != "0" && watch != "false" && watch != "False")) {
    return "watch";
  }
  return call.name.empty() ? "list" : "get";
}

}  // namespace

bool Call::is_write() const {
  return verb == "create" || verb == "update" || verb == "patch" || verb == "delete";
}

std::string Call::parameter(const std::string& key) const {
  const auto found = query.find(key);
  return found == query.end() ? "" : found->second;
}

std::string Call::target_with(const std::map<std::string, std::string>& changes) const {
  std::map<std::string, std::string> parameters = changes;
  parameters.insert(query.begin(), query.end());
  std::string target = path;
  for (const auto& [key, value] : parameters) {
    if (!value.empty()) {
      target += fmt::format("{}{}={}", target.size() == path.size() ? '?' : '&', key, value);
    }
  }
  return target;
}

Call call_of(const HttpRequest& request) {
  Call call{.path = request.target.substr(0, request.target.find('?'))};
  for (const std::string& pair :
       split(request.target.substr(std::min(call.path.size() + 1, request.target.size())), '&')) {
    const std::size_t equals = pair.find('=');
    call.query[pair.substr(0, equals)] = equals == std::string::npos ? "" : pair.substr(equals + 1);
  }
  // /api/VERSION or /apis/GROUP/VERSION, then [/watch] [/namespaces/NAME] /RESOURCE [/NAME [/SUBRESOURCE]].
  const std::vector<std::string> parts = split(call.path, '/');
  const bool has_group = call.path.starts_with("/apis/");
  std::size_t next = has_group ? 3 : 2;
  if ((!has_group && !call.path.starts_with("/api/")) || parts.size() <= next) {
    return call;
  }
  const bool is_watch = parts[next] == "watch" && parts.size() > next + 1;
  next += is_watch ? 1 : 0;
  if (parts[next] == "namespaces" && parts.size() > next + 2 && parts[next + 2] != "status" &&
      parts[next + 2] != "finalize") {
    call.name_space = parts[next + 1];
    next += 2;
  }
  call.resource = parts[next] + (parts.size() > next + 2 ? "/" + parts[next + 2] : "");
  call.name = parts.size() > next + 1 ? parts[next + 1] : "";
  call.verb = verb_of(request.method, call, is_watch);
  const std::string group = has_group ? parts[1] : "";
  call.is_lease = group == "coordination.k8s.io";
  call.is_aside = call.is_lease || group == "events.k8s.io" || group == "authorization.k8s.io" ||
                  group == "authentication.k8s.io" || call.query.contains("dryRun") ||
                  (group.empty() && (call.resource == "events" || call.resource == "serviceaccounts/token"));
  return call;
}

void ask_for_json(HttpRequest& request) {
  request.headers.erase("accept-encoding");
  const auto accept = request.headers.find("accept");
  for (const std::string_view binary :
       {"application/vnd.kubernetes.protobuf", "application/cbor-seq", "application/cbor"}) {
    for (std::size_t at = 0;
         accept != request.headers.end() && (at = accept->second.find(binary)) != std::string::npos;) {
      accept->second.replace(at, binary.size(), "application/json");
    }
  }
}

HttpResponse status_response(int status, const std::string& reason, const std::string& message) {
  const Json body = {{"apiVersion", "v1"},  {"kind", "Status"}, {"metadata", Json::object()},
                     {"status", "Failure"}, {"reason", reason}, {"message", message},
                     {"code", status}};
  return {status, {{"content-type", "application/json"}}, json_text(body)};
}

}  // namespace trawl::live
