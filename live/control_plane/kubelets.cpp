#include "live/control_plane/kubelets.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <ctime>

namespace trawl::live {
namespace {

std::string timestamp() {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
}

Json condition(const char* type, bool is_true) {
  return {{"type", type}, {"status", is_true ? "True" : "False"}, {"lastTransitionTime", timestamp()}};
}

Json pod_status(const Json& pod, bool runs) {
  const Json ended = {
      {"terminated", {{"exitCode", 0}, {"reason", "Completed"}, {"finishedAt", timestamp()}}}};
  const Json running = {{"running", {{"startedAt", timestamp()}}}};
  Json containers = Json::array();
  for (const Json& container : at(pod, "spec/containers")) {
    containers.push_back({{"name", at(container, "name")},
                          {"image", at(container, "image")},
                          {"imageID", ""},
                          {"ready", runs},
                          {"started", runs},
                          {"restartCount", 0},
                          {"state", runs ? running : ended}});
  }
  Json status = {{"phase", runs ? "Running" : "Succeeded"},
                 {"conditions",
                  {condition("PodScheduled", true), condition("Initialized", true),
                   condition("ContainersReady", runs), condition("Ready", runs)}},
                 {"containerStatuses", containers}};
  if (runs) {
    // In a range that is kept for documentation.
    constexpr std::size_t hosts = 254;
    const std::size_t host = std::hash<std::string>()(id_of(pod).text()) % hosts + 1;
    status.update({{"startTime", timestamp()}, {"podIP", fmt::format("198.51.100.{}", host)}});
  }
  // The UID keeps a report from reaching a StatefulSet's next pod of the same name.
  return {{"metadata", {{"uid", at(pod, "metadata/uid")}}}, {"status", status}};
}

/// Empty if there is nothing to do, or if the server refuses.
std::string tend(Client& client, const Json& pod, bool has_scheduler) {
  const ObjectId id = id_of(pod);
  const std::string path = fmt::format("/api/v1/namespaces/{}/pods/{}", id.name_space, id.name);
  const auto attempt = [&](const char* deed, const char* method, const char* ending, const Json& body) {
    return client.call(method, path + ending, body).is_success() ? deed : "";
  };
  const std::string phase = text_at(pod, "status/phase");
  const bool is_deleted = !at(pod, "metadata/deletionTimestamp").is_null();
  if (text_at(pod, "spec/nodeName").empty()) {
    const Json binding = {{"metadata", {{"name", id.name}}},
                          {"target", {{"name", id_of(stand_in_node(1)).name}}}};
    if (has_scheduler || is_deleted || !client.call("POST", path + "/binding", binding).is_success()) {
      return "";
    }
  }
  // Whoever holds a pod with a finalizer waits to see how it ends.
  const bool is_due =
      is_deleted ? !at(pod, "metadata/finalizers").empty() : text_at(pod, "spec/restartPolicy") != "Always";
  if (phase == "Running" && is_due) {
    return attempt("ends", "PATCH", "/status", pod_status(pod, false));
  }
  if (is_deleted) {
    const Json options = {{"gracePeriodSeconds", 0}, {"preconditions", {{"uid", at(pod, "metadata/uid")}}}};
    return at(pod, "metadata/deletionGracePeriodSeconds") == 0 ? ""
                                                               : attempt("removes", "DELETE", "", options);
  }
  return phase == "Pending" ? attempt("starts", "PATCH", "/status", pod_status(pod, true)) : "";
}

}  // namespace

Json stand_in_node(int number) {
  const std::string name = fmt::format("node-{}", number);
  const Json room = {
      {"cpu", "1000"}, {"memory", "4000Gi"}, {"ephemeral-storage", "4000Gi"}, {"pods", "1000"}};
  const Json labels = {{"kubernetes.io/hostname", name},
                       {"kubernetes.io/os", "linux"},
                       {"kubernetes.io/arch", "amd64"},
                       {"topology.kubernetes.io/zone", fmt::format("zone-{}", (number - 1) % 3 + 1)}};
  return {
      {"apiVersion", "v1"},
      {"kind", "Node"},
      {"metadata", {{"name", name}, {"labels", labels}}},
      {"status",
       {{"capacity", room}, {"allocatable", room}, {"conditions", Json::array({condition("Ready", true)})}}}};
}

std::vector<std::pair<std::string, ObjectId>> tend_pods(Client& client,
                                                        const std::map<std::string, Object>& objects,
                                                        bool has_scheduler) {
  std::vector<std::pair<std::string, ObjectId>> deeds;
  for (const auto& [key, object] : objects) {
    if (key.starts_with("/registry/pods/")) {
      if (std::string deed = tend(client, *object, has_scheduler); !deed.empty()) {
        deeds.emplace_back(std::move(deed), id_of(*object));
      }
    }
  }
  return deeds;
}

}  // namespace trawl::live
