find_package(Boost REQUIRED)

trawl_layer(properties)
target_link_libraries(trawl_properties PUBLIC trawl_model PRIVATE Boost::headers)
