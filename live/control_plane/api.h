// Objects of any kind, as a test's steps name them.
#pragma once

#include <map>

#include "live/control_plane/client.h"

namespace trawl::live {

/// Where objects go that name no namespace.
inline constexpr const char* test_namespace = "default";

/// For one thread. A kind that the server lacks is answered with `unknown_kind`.
class Api {
 public:
  static constexpr int unknown_kind = 410;

  explicit Api(Client& client) : client_(client) {}

  /// Creates it or, as kuttl and Chainsaw do, merges it into what is there.
  Answer apply(const Json& object);
  /// A merge patch. Its status goes to the subresource, if the kind has one.
  Answer patch(const Json& part);
  /// The object of its name or, if it has none, those with its labels, as an array.
  Answer find(const Json& part);
  /// Of the same objects. Those that are gone already are no error.
  Answer remove(const Json& part, const Json& options = {{"propagationPolicy", "Background"}});

  /// "pods". For a kind that the server lacks, a guess.
  std::string plural_of(const Json& object);
  /// Of every kind that can be listed.
  std::vector<std::string> all_plurals();

 private:
  struct Resource {
    std::string plural;
    bool is_namespaced = false;
    bool has_status = false;
  };

  void discover(const std::string& version);
  const Resource* resource_of(const Json& object);
  /// With `is_whole`, the path of all the objects of its kind in its namespace.
  Answer call(const std::string& method, const Json& object, bool is_whole, const std::string& ending,
              const Json& body = {});

  Client& client_;
  /// By `apiVersion` and kind.
  std::map<std::pair<std::string, std::string>, Resource> resources_;
};

}  // namespace trawl::live
