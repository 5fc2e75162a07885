find_package(TBB REQUIRED)
find_path(FYAML_INCLUDE_DIR libfyaml.h REQUIRED)
find_library(FYAML_LIBRARY fyaml REQUIRED)

trawl_layer(cluster)
target_include_directories(trawl_cluster SYSTEM PRIVATE ${FYAML_INCLUDE_DIR})
target_link_libraries(trawl_cluster PUBLIC trawl_verify PRIVATE ${FYAML_LIBRARY} TBB::tbb)

file(GLOB shell_parts CONFIGURE_DEPENDS reproduce/shell/*.sh)
add_custom_command(
  OUTPUT shell.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/reproduce/shell -DOUTPUT=shell.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_shell.cmake
  DEPENDS ${shell_parts} ${PROJECT_SOURCE_DIR}/cmake/embed_shell.cmake
  COMMENT "Embedding the reproduction script"
  VERBATIM)
target_sources(trawl_cluster PRIVATE shell.cpp)

file(GLOB_RECURSE model_files CONFIGURE_DEPENDS *.trawl)
add_custom_command(
  OUTPUT models.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=models.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_models.cmake
  DEPENDS ${model_files} ${PROJECT_SOURCE_DIR}/cmake/embed_models.cmake
  COMMENT "Embedding the models of cluster/"
  VERBATIM)
target_sources(trawl_cluster PRIVATE models.cpp)
