#include "checker/distributed/launch.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <initializer_list>
#include <thread>
#include <utility>

#include "checker/explore/workers.h"
#include "checker/store/memory.h"
#include "support/diagnostic.h"
#include "support/plug_in.h"

namespace trawl::checker {
namespace {

constexpr const char* plug_in_name = "libtrawl_mpi.so";
constexpr const char* go_alone = "with TRAWL_MPI=off in its environment, each process works by itself";

/// From the first of these environment variables that holds a count; else 1.
unsigned count_in(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    const char* value = std::getenv(variable);
    const std::string_view text = value != nullptr ? value : "";
    unsigned count = 0;
    std::from_chars(text.data(), text.data() + text.size(), count);
    if (count != 0) {
      return count;
    }
  }
  return 1;
}

[[noreturn]] void refuse(const std::string& reason) {
  throw InputError({{}, "cannot share the search among MPI ranks: " + reason, go_alone});
}

StartTransport load_plug_in() {
  const std::optional<std::string> path = find_plug_in(plug_in_name);
  if (!path) {
    refuse(fmt::format(
        "this Trawl was built or installed without MPI: there is no {} beside it or in ../lib/trawl",
        plug_in_name));
  }
  // Open MPI's own plug-ins look for its symbols among the global ones.
  void* library = dlopen(path->c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = library != nullptr ? dlsym(library, transport_entry_point) : nullptr;
  if (entry == nullptr) {
    refuse(dlerror());
  }
  return reinterpret_cast<StartTransport>(entry);
}

}  // namespace

std::optional<Ranks> join_ranks() {
  const unsigned launched = count_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"});
  const char* wish = std::getenv("TRAWL_MPI");
  if (launched == 1 || (wish != nullptr && std::string_view(wish) == "off")) {
    return std::nullopt;
  }
  const Transport transport = load_plug_in()();
  if (std::cmp_not_equal(transport.count, launched)) {
    transport.finish();
    refuse(fmt::format("the launcher started {}, but the MPI that Trawl was built with sees {}", launched,
                       transport.count));
  }
  return Ranks(transport);
}

void share_machine(SearchOptions& options) {
  const unsigned neighbours = count_in({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"});
  if (options.threads == 0) {
    // The launcher may have bound this rank to fewer cores than its share.
    options.threads = std::clamp(std::thread::hardware_concurrency() / neighbours, 1U, Workers(0).count());
  }
  if (!options.limits.memory) {
    options.limits.memory = default_memory_limit() / neighbours;
  }
}

}  // namespace trawl::checker
