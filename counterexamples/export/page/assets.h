// The files of this folder, which the build embeds.
#pragma once

#include <string_view>

namespace trawl::counterexamples {

/// The page with its style and scripts in place. `page_data_mark` stands where the trace goes.
extern const std::string_view page_template;
inline constexpr std::string_view page_data_mark = "{{trace}}";

}  // namespace trawl::counterexamples
