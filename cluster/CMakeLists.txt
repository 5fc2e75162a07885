find_path(FYAML_INCLUDE_DIR libfyaml.h REQUIRED)
find_library(FYAML_LIBRARY fyaml REQUIRED)

trawl_layer(cluster)
target_include_directories(trawl_cluster SYSTEM PRIVATE ${FYAML_INCLUDE_DIR})
target_link_libraries(trawl_cluster PUBLIC trawl_verify PRIVATE ${FYAML_LIBRARY})
