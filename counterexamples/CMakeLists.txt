find_package(nlohmann_json REQUIRED)

trawl_layer(counterexamples)
target_link_libraries(trawl_counterexamples PUBLIC trawl_checker nlohmann_json::nlohmann_json)

file(GLOB page_files CONFIGURE_DEPENDS export/page/*.html export/page/*.css export/page/*.js)
add_custom_command(
  OUTPUT page.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/export/page -DOUTPUT=page.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake
  DEPENDS ${page_files} ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake
  COMMENT "Embedding the trace page"
  VERBATIM)
target_sources(trawl_counterexamples PRIVATE page.cpp)
