# The slice of the sanitizers that every test run has. Only the folders named here are compiled again; they hide
# their namesakes in the ordinary libraries, which supply the rest. A unit there may be a whole folder, so each is taken whole.
if(TRAWL_SANITIZE)
  return()
endif()

file(GLOB store CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/checker/store/*.cpp)
file(GLOB explorer CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/checker/explore/*.cpp)
list(FILTER explorer EXCLUDE REGEX "/workers\\.cpp$")
file(GLOB interpreter CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/model/base/*.cpp
     ${PROJECT_SOURCE_DIR}/model/interpreter/*.cpp)
set(cases ${PROJECT_SOURCE_DIR}/tests/unit/checker/store/state_store_test.cpp threads_test.cpp)

# GCC 12's sanitizers cannot start where the kernel spreads addresses as widely as newer ones do.
execute_process(COMMAND setarch -R true RESULT_VARIABLE setarch_fails OUTPUT_QUIET ERROR_QUIET)
if(NOT setarch_fails)
  set(launcher setarch -R)
endif()

function(trawl_sanitized_slice name sanitizers)
  check_linker_flag(CXX -fsanitize=${sanitizers} TRAWL_HAS_${name})
  if(NOT TRAWL_HAS_${name})
    message(WARNING "The compiler lacks -fsanitize=${sanitizers}, so the test ${name} is left out.")
    return()
  endif()
  add_executable(${name} ${store} ${explorer} ${cases} ${ARGN})
  # clang-tidy reads the sources one by one, with the flags that they have in the ordinary build.
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  trawl_form_units(${name})
  target_link_libraries(${name} PRIVATE trawl_test_main trawl_checker Threads::Threads)
  target_compile_options(${name} PRIVATE -Og -g1 -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  target_compile_definitions(${name} PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(${name} PRIVATE -fsanitize=${sanitizers})
  add_test(NAME ${name} COMMAND ${launcher} $<TARGET_FILE:${name}> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

trawl_sanitized_slice(address_sanitizer address,undefined ${interpreter} plain_workers.cpp)
trawl_sanitized_slice(thread_sanitizer thread plain_workers.cpp)

# Never built: it gives clang-tidy the flags of this folder's own sources.
add_library(sanitizer_sources OBJECT EXCLUDE_FROM_ALL threads_test.cpp plain_workers.cpp)
target_link_libraries(sanitizer_sources PRIVATE trawl_test_main trawl_checker)
