trawl_layer(model)
target_link_libraries(trawl_model PUBLIC fmt::fmt)
