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
  trawl_form_units(${folder}_tests)
  add_test(NAME ${folder} COMMAND ${folder}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

foreach(folder IN LISTS TRAWL_LAYERS)
  trawl_unit_tests(${folder})
endforeach()

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# Registers a test of the finished program, which the variable TRAWL names.
function(trawl_program_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT TRAWL=$<TARGET_FILE:trawl>)
endfunction()

trawl_program_test(models ${Python3_EXECUTABLE} tests/run_models.py)
trawl_program_test(docs ${Python3_EXECUTABLE} tests/run_docs.py)
trawl_program_test(examples $<TARGET_FILE:trawl> test examples)
trawl_program_test(commands ${Python3_EXECUTABLE} -m unittest discover -s tests/cli -t tests -p *_test.py)
trawl_program_test(manifests ${Python3_EXECUTABLE} -m unittest discover -s tests/manifests -t tests -p *_test.py)
trawl_program_test(large_runs ${Python3_EXECUTABLE} -m unittest discover -s tests/large_runs -t tests -p *_test.py)
trawl_program_test(hardening ${Python3_EXECUTABLE} -m unittest discover -s tests/hardening -t tests -p *_test.py)
trawl_program_test(editing ${Python3_EXECUTABLE} -m unittest discover -s tests/editing -t tests -p *_test.py)
trawl_program_test(conformance ${Python3_EXECUTABLE} -m unittest discover -s tests/conformance -t tests -p *_test.py)
trawl_program_test(traces ${Python3_EXECUTABLE} -m unittest discover -s tests/traces -t tests -p *_test.py)

# See docs/internals/assertions.md.
get_directory_property(tests TESTS)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT TRAWL_SELF_CHECK=on)

add_subdirectory(fuzz)
add_subdirectory(harness)
add_subdirectory(sanitizers)
