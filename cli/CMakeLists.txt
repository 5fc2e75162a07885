find_package(CLI11 REQUIRED)

trawl_layer(cli)
target_link_libraries(trawl_cli PUBLIC trawl_reports PRIVATE trawl_lsp CLI11::CLI11)
target_compile_definitions(trawl_cli PRIVATE TRAWL_VERSION="${PROJECT_VERSION}")

add_executable(trawl main.cpp)
target_link_libraries(trawl PRIVATE trawl_cli)
set_target_properties(trawl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(READ commands/starter.trawl starter_model)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS commands/starter.trawl)
configure_file(commands/starter.cpp.in starter.cpp @ONLY)
target_sources(trawl_cli PRIVATE starter.cpp)
