# Each top-level folder is a library that may include only the folders before it in this list.
set(TRAWL_LAYERS support model properties checker counterexamples verify api cluster live reports lsp cli)

# Declares trawl_<folder> from the sources of the calling folder, and fails its build on an upward include.
function(trawl_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  # Programs and plug-ins are targets of their own.
  list(FILTER sources EXCLUDE REGEX "/(main|module/[^/]*)\\.cpp$")

  list(FIND TRAWL_LAYERS ${folder} position)
  math(EXPR visible_count "${position} + 1")
  list(SUBLIST TRAWL_LAYERS 0 ${visible_count} visible)
  list(JOIN visible "|" visible_pattern)
  add_custom_command(
    OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DVISIBLE=${visible_pattern}
            -P ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked
    DEPENDS ${sources}
    COMMENT "Checking the includes of ${folder}/"
    VERBATIM)

  add_library(trawl_${folder} STATIC ${sources} includes.checked)
  set_target_properties(trawl_${folder} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(trawl_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  # These layers leave the heavy work to those below, so the time to compile them matters more than their speed.
  if(folder MATCHES "^(counterexamples|verify|api|live|reports|lsp|cli)$")
    target_compile_options(trawl_${folder} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  trawl_form_units(trawl_${folder})
endfunction()
