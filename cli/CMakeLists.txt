find_package(CLI11 REQUIRED)

trawl_layer(cli)
target_link_libraries(trawl_cli PUBLIC trawl_cluster PRIVATE CLI11::CLI11)
target_compile_definitions(trawl_cli PRIVATE TRAWL_VERSION="${PROJECT_VERSION}")

add_executable(trawl main.cpp)
target_link_libraries(trawl PRIVATE trawl_cli)
set_target_properties(trawl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
