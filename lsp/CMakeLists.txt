trawl_layer(lsp)
target_link_libraries(trawl_lsp PRIVATE trawl_counterexamples)
target_compile_definitions(trawl_lsp PRIVATE TRAWL_VERSION="${PROJECT_VERSION}")
