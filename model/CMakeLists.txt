trawl_layer(model)
target_link_libraries(trawl_model PUBLIC trawl_support)

file(GLOB library_files CONFIGURE_DEPENDS kubernetes/*.trawl)
add_custom_command(
  OUTPUT library.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=library.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_library.cmake
  DEPENDS ${library_files} ${PROJECT_SOURCE_DIR}/cmake/embed_library.cmake
  COMMENT "Embedding the Kubernetes library"
  VERBATIM)
target_sources(trawl_model PRIVATE library.cpp)
