cmake_minimum_required(VERSION 3.25)
project(trawl VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/toolchain.cmake)
include(cmake/sanitizers.cmake)
include(cmake/unity.cmake)
include(cmake/layers.cmake)

# packaging/ asks where the libraries are that the layers find.
set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(model)
add_subdirectory(properties)
add_subdirectory(checker)
add_subdirectory(counterexamples)
add_subdirectory(verify)
add_subdirectory(api)
add_subdirectory(cluster)
add_subdirectory(lsp)
add_subdirectory(cli)
add_subdirectory(packaging)

option(TRAWL_TESTS "Build the tests" ON)
if(TRAWL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
