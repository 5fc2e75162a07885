// What happens when the disk, the reader of the output, memory or threads run out.
#pragma once

#include <exception>

namespace trawl::cli {

/// Makes a closed pipe and a limit on the size of files fail a write, rather than kill the process, and makes
/// a library that crashes for want of memory end it with a message and as "incomplete".
void catch_resource_errors();

/// The line to print if `error` comes from a want of memory or threads, or else null.
const char* resource_error_message(const std::exception& error);

/// Throws OutputError if anything that was sent to standard output, by whatever means, did not arrive.
void require_output_written();

}  // namespace trawl::cli
