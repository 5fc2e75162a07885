# The build of scripts/sanitize and scripts/fuzz: AddressSanitizer, UBSan, and the coverage that guides libFuzzer.
option(TRAWL_SANITIZE "Build with AddressSanitizer and UBSan, and add the fuzzers (needs Clang)" OFF)
if(NOT TRAWL_SANITIZE)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "TRAWL_SANITIZE needs Clang, for libFuzzer. scripts/sanitize picks it.")
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer")
set(sanitizers -fsanitize=address,undefined,fuzzer-no-link)
add_compile_options(${sanitizers} -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})
