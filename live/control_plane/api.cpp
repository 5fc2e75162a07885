#include "live/control_plane/api.h"

#include <fmt/format.h>

#include <algorithm>

namespace trawl::live {
namespace {

std::string path_of_version(const std::string& version) {
  const std::size_t slash = version.find('/');
  return slash == std::string::npos ? "/api/" + percent_encoded(version)
                                    : fmt::format("/apis/{}/{}", percent_encoded(version.substr(0, slash)),
                                                  percent_encoded(version.substr(slash + 1)));
}

}  // namespace

void Api::discover(const std::string& version) {
  const Json list = at(client_.call("GET", path_of_version(version)).body, "resources");
  for (const Json& entry : list) {
    const std::string plural = text_at(entry, "name");
    const auto is_its_status = [&](const Json& other) {
      return text_at(other, "name") == plural + "/status";
    };
    if (plural.find('/') == std::string::npos) {
      resources_[{version, text_at(entry, "kind")}] = {plural, at(entry, "namespaced") == true,
                                                       std::any_of(list.begin(), list.end(), is_its_status)};
    }
  }
}

const Api::Resource* Api::resource_of(const Json& object) {
  const std::pair key(text_at(object, "apiVersion"), text_at(object, "kind"));
  if (!resources_.contains(key)) {
    discover(key.first);
  }
  const auto found = resources_.find(key);
  return found == resources_.end() ? nullptr : &found->second;
}

Answer Api::call(const std::string& method, const Json& object, bool is_whole, const std::string& ending,
                 const Json& body) {
  const Resource* resource = resource_of(object);
  const ObjectId id = id_of(object);
  const std::string version = text_at(object, "apiVersion");
  if (resource == nullptr) {
    return {unknown_kind,
            {{"message", fmt::format("the API server has no kind {} in {}; is its CRD among the test's crds?",
                                     id.kind, version)}}};
  }
  std::string path = path_of_version(version);
  if (resource->is_namespaced) {
    path += "/namespaces/" + percent_encoded(id.name_space.empty() ? test_namespace : id.name_space);
  }
  path += "/" + resource->plural + (is_whole ? "" : "/" + percent_encoded(id.name));
  return client_.call(method, path + ending, body);
}

Answer Api::apply(const Json& object) {
  // Strict, so that a misspelt field is not dropped in silence.
  const std::string query = "?fieldValidation=Strict";
  if (!id_of(object).name.empty() && call("GET", object, false, "").is_success()) {
    return call("PATCH", object, false, query, object);
  }
  return call("POST", object, true, query, object);
}

Answer Api::patch(const Json& part) {
  const std::string query = "?fieldValidation=Strict";
  Answer answer = call("PATCH", part, false, query, part);
  if (answer.is_success() && part.contains("status") && resource_of(part)->has_status) {
    return call("PATCH", part, false, "/status" + query, {{"status", part["status"]}});
  }
  return answer;
}

Answer Api::find(const Json& part) {
  if (!id_of(part).name.empty()) {
    const Answer answer = call("GET", part, false, "");
    if (answer.status == http_not_found) {
      return {200, Json::array()};
    }
    return answer.is_success() ? Answer{answer.status, Json::array({answer.body})} : answer;
  }
  std::vector<std::string> labels;
  for (const auto& label : at(part, "metadata/labels").items()) {
    if (label.value().is_string()) {
      labels.push_back(label.key() + "=" + label.value().get<std::string>());
    }
  }
  Answer answer =
      call("GET", part, true, "?labelSelector=" + percent_encoded(fmt::format("{}", fmt::join(labels, ","))));
  if (!answer.is_success()) {
    return answer;
  }
  Json items = at(answer.body, "items");
  for (Json& item : items) {
    item.update({{"apiVersion", part["apiVersion"]}, {"kind", part["kind"]}});
  }
  return {answer.status, items};
}

Answer Api::remove(const Json& part, const Json& options) {
  Answer found = find(part);
  for (const Json& object : found.is_success() ? found.body : Json()) {
    if (Answer answer = call("DELETE", object, false, "", options);
        !answer.is_success() && answer.status != http_not_found) {
      return answer;
    }
  }
  return found;
}

std::string Api::plural_of(const Json& object) {
  if (const Resource* resource = resource_of(object)) {
    return resource->plural;
  }
  std::string guess = text_at(object, "kind") + "s";
  std::ranges::transform(guess, guess.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return guess;
}

std::vector<std::string> Api::all_plurals() {
  discover("v1");
  const Answer groups = client_.call("GET", "/apis");
  for (const Json& group : at(groups.body, "groups")) {
    for (const Json& version : at(group, "versions")) {
      discover(text_at(version, "groupVersion"));
    }
  }
  std::vector<std::string> plurals;
  plurals.reserve(resources_.size());
  for (const auto& [key, resource] : resources_) {
    plurals.push_back(resource.plural);
  }
  return plurals;
}

}  // namespace trawl::live
