#include "live/plug_in/load.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "support/diagnostic.h"
#include "support/plug_in.h"

namespace trawl::live {
namespace {

constexpr const char* plug_in_name = "libtrawl_run.so";

void* open_plug_in() {
  const std::optional<std::string> path = find_plug_in(plug_in_name);
  void* library = path ? dlopen(path->c_str(), RTLD_NOW) : nullptr;
  if (library == nullptr) {
    throw InputError({{},
                      fmt::format("'trawl run' cannot load {}: {}", plug_in_name,
                                  path ? dlerror() : "it is neither beside the program nor in ../lib/trawl"),
                      "it is installed with Trawl, and needs OpenSSL and libjq"});
  }
  return library;
}

template <typename Function>
Function* entry_point(const char* name) {
  static void* const library = open_plug_in();
  return reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

Credentials make_credentials() {
  Credentials made;
  entry_point<decltype(trawl_make_credentials)>("trawl_make_credentials")(made);
  return made;
}

std::unique_ptr<Https> make_https(const Credentials& credentials) {
  std::unique_ptr<Https> made;
  entry_point<decltype(trawl_make_https)>("trawl_make_https")(credentials, made);
  return made;
}

std::unique_ptr<JqFilter> compile_jq(const std::string& program) {
  std::unique_ptr<JqFilter> made;
  entry_point<decltype(trawl_compile_jq)>("trawl_compile_jq")(program, made);
  return made;
}

}  // namespace trawl::live
