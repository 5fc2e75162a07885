#include "support/json_extent.h"

#include <algorithm>
#include <boost/interprocess/streams/bufferstream.hpp>
#include <nlohmann/json.hpp>
#include <vector>

namespace trawl {
namespace {

constexpr std::size_t deepest_measured = 10'000;

struct ExtentListener : nlohmann::detail::json_sax_acceptor<nlohmann::json> {
  bool start_object(std::size_t /*size*/) {
    open_members.push_back(0);
    extent.depth = std::max(extent.depth, open_members.size());
    return extent.depth <= deepest_measured;
  }
  bool key(std::string& /*name*/) {
    extent.members = std::max(extent.members, ++open_members.back());
    return true;
  }
  bool end_object() {
    open_members.pop_back();
    return true;
  }
  bool start_array(std::size_t size) { return start_object(size); }
  bool end_array() { return end_object(); }

  JsonExtent extent;
  /// The members so far of each object or array that is open.
  std::vector<std::size_t> open_members;
};

}  // namespace

JsonExtent measure_json(std::string_view text) {
  boost::interprocess::ibufferstream stream(text.data(), text.size());
  ExtentListener listener;
  listener.extent.is_whole =
      nlohmann::json::sax_parse(stream, &listener, nlohmann::json::input_format_t::json, /*strict=*/false);
  listener.extent.bytes = text.size() - static_cast<std::size_t>(stream.rdbuf()->in_avail());
  return listener.extent;
}

}  // namespace trawl
