# Most of a compiler's time goes on library headers, so sources are compiled together in units. scripts/units.py
# forms them, and keeps apart any two sources whose private names would meet.
option(TRAWL_UNITY "Compile sources together in units: a much quicker first build, and slower rebuilds" ON)
if(TRAWL_UNITY)
  find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
endif()

function(trawl_form_units target)
  if(NOT TRAWL_UNITY)
    return()
  endif()
  set(planner ${PROJECT_SOURCE_DIR}/scripts/units.py)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.(cpp|h)$")
  # Any edit may add a name that clashes.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${planner} ${sources})
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  execute_process(COMMAND ${Python3_EXECUTABLE} ${planner} ${sources} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
                  OUTPUT_VARIABLE units OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" units "${units}")
  foreach(unit IN LISTS units)
    string(REPLACE "|" ";" members "${unit}")
    list(POP_FRONT members name)
    set_source_files_properties(${members} PROPERTIES UNITY_GROUP ${name})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included source for a header, where private types would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
