// What scripts are made of. The input's text appears in them only in quotes, JSON and comments.
#pragma once

#include <string>
#include <string_view>

namespace trawl::cluster {
struct Finding;
}

namespace trawl::cluster::reproduce {

/// What a script ends with: files of shell/, which the build joins. The second is for the rules of an apply.
extern const std::string_view shell_functions;
extern const std::string_view apply_functions;

/// One word for bash, in printable ASCII.
std::string shell_word(const std::string& text);
std::string function_printing(const char* name, const std::string& json);
/// "outage (always) for Deployment default/web".
std::string script_title(const Finding& finding);

}  // namespace trawl::cluster::reproduce
