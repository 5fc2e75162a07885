// What needs OpenSSL or libjq is in a plug-in, so that the other commands neither load nor need them.
// The first of these calls loads it, and throws InputError if that fails.
#pragma once

#include "live/plug_in/https.h"
#include "live/plug_in/jq.h"

namespace trawl::live {

Credentials make_credentials();
std::unique_ptr<Https> make_https(const Credentials& credentials);
/// Throws JqError.
std::unique_ptr<JqFilter> compile_jq(const std::string& program);

}  // namespace trawl::live
