trawl_layer(support)
target_link_libraries(trawl_support PUBLIC fmt::fmt PRIVATE trawl_model)
