find_package(TBB REQUIRED)

trawl_layer(checker)
target_link_libraries(trawl_checker PUBLIC trawl_properties PRIVATE TBB::tbb Threads::Threads)
