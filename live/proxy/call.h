// What a request to the API server asks for.
#pragma once

#include <map>
#include <string>

#include "live/plug_in/https.h"

namespace trawl::live {

struct Call {
  /// "get", "list", "watch", "create", "update", "patch" or "delete". Empty for what is no resource.
  std::string verb;
  /// "pods", or "pods/status".
  std::string resource;
  std::string name_space;
  std::string name;
  std::string path;
  /// As they were sent, still encoded.
  std::map<std::string, std::string> query;
  bool is_lease = false;
  /// Events, reviews of access and the like, which leave nothing that runs are compared by.
  bool is_aside = false;

  [[nodiscard]] bool is_write() const;
  [[nodiscard]] std::string parameter(const std::string& key) const;
  /// Its target with these parameters changed. An empty value removes one.
  [[nodiscard]] std::string target_with(const std::map<std::string, std::string>& changes) const;
};

Call call_of(const HttpRequest& request);

/// Makes it ask for plain JSON, which the proxy can read, and which every client takes.
void ask_for_json(HttpRequest& request);

/// A failure as the API server words one.
HttpResponse status_response(int status, const std::string& reason, const std::string& message);

}  // namespace trawl::live
