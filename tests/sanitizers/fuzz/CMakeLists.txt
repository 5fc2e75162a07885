# Only scripts/fuzz links it, but every build knows how to compile it, so that it is linted.
add_executable(trawl_fuzz EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(trawl_fuzz PRIVATE trawl_cluster)
target_link_options(trawl_fuzz PRIVATE -fsanitize=fuzzer)
set_target_properties(trawl_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
