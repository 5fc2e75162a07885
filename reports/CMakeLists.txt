trawl_layer(reports)
target_link_libraries(trawl_reports PUBLIC trawl_live)
target_compile_definitions(trawl_reports PRIVATE TRAWL_VERSION="${PROJECT_VERSION}")
