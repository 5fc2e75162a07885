// Which line of a Helm template a rendered line came from. Helm does not say, so the two are laid side by
// side as outlines, and a line is given only if nothing else in the template could have made it.
#pragma once

#include <cstddef>

#include "support/source.h"

namespace trawl::cluster {

struct LineRange {
  std::size_t first = 0;
  std::size_t last = 0;
};

/// `document` are the lines of `rendered` that hold one object. Returns 0 if the line is not known.
std::size_t template_line_of(const Source& rendered, LineRange document, std::size_t line,
                             const Source& template_file);

}  // namespace trawl::cluster
