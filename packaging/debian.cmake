set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Trawl project" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "model checker for Kubernetes")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)

set(CPACK_DEBIAN_MAIN_PACKAGE_NAME trawl)
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS graphviz)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "Trawl tries every interleaving of Kubernetes controllers or manifests, and
shows the shortest story that breaks a property.")

# dpkg-shlibdeps sees what is linked, but not what is opened while the program runs.
find_program(DPKG_QUERY_PROGRAM dpkg-query)
if(DPKG_QUERY_PROGRAM)
  file(REAL_PATH ${TRAWL_LLVM_LIBRARY} llvm_library)
  execute_process(COMMAND ${DPKG_QUERY_PROGRAM} --search ${llvm_library} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS "${owner}")
endif()
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/require_llvm_package.cmake)

# The plug-in is a package of its own, so that only those who want MPI get it.
if(TARGET trawl_mpi)
  string(APPEND CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS ", trawl-mpi")
  set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "trawl (= ${PROJECT_VERSION}), openmpi-bin")
  set(CPACK_DEBIAN_MPI_DESCRIPTION "This plug-in lets one search use the memory of several machines.")
endif()

include(CPack)
