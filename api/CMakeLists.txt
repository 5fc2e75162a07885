trawl_layer(api)
target_include_directories(trawl_api PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(trawl_api PRIVATE trawl_verify)
target_compile_definitions(trawl_api PRIVATE TRAWL_VERSION="${PROJECT_VERSION}")
