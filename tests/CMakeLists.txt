find_package(doctest REQUIRED)

add_library(trawl_test_main OBJECT main.cpp)
target_link_libraries(trawl_test_main PUBLIC doctest::doctest)
target_compile_definitions(trawl_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# Builds tests/<folder>/*_test.cpp into one program, which runs from the project's root.
function(trawl_unit_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE trawl_test_main trawl_${folder} Threads::Threads)
  target_compile_options(${folder}_tests PRIVATE -O0)
  add_test(NAME ${folder} COMMAND ${folder}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

foreach(folder IN LISTS TRAWL_LAYERS)
  trawl_unit_tests(${folder})
endforeach()
