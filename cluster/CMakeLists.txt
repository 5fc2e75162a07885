find_path(FYAML_INCLUDE_DIR libfyaml.h REQUIRED)
find_library(FYAML_LIBRARY fyaml REQUIRED)

trawl_layer(cluster)
target_include_directories(trawl_cluster SYSTEM PRIVATE ${FYAML_INCLUDE_DIR})
target_link_libraries(trawl_cluster PUBLIC trawl_verify PRIVATE ${FYAML_LIBRARY})

file(GLOB shell_parts CONFIGURE_DEPENDS reproduce/shell/*.sh)
add_custom_command(
  OUTPUT shell.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/reproduce/shell -DOUTPUT=shell.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_shell.cmake
  DEPENDS ${shell_parts} ${PROJECT_SOURCE_DIR}/cmake/embed_shell.cmake
  COMMENT "Embedding the reproduction script"
  VERBATIM)
target_sources(trawl_cluster PRIVATE shell.cpp)
