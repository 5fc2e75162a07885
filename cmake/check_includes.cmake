# Fails when a source under FOLDER includes a project header outside the folders that VISIBLE matches.
file(GLOB_RECURSE sources ${FOLDER}/*.cpp ${FOLDER}/*.h)
foreach(source IN LISTS sources)
  file(STRINGS ${source} includes REGEX "^#include \"")
  list(FILTER includes EXCLUDE REGEX "^#include \"(${VISIBLE})/")
  if(includes)
    message(FATAL_ERROR "${source} may include only from ${VISIBLE}, but has: ${includes}")
  endif()
endforeach()
