# Read by cpack. A package that did not depend on LLVM would install, and then fail to compile models.
if(CPACK_GENERATOR STREQUAL "DEB" AND NOT CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS)
  message(FATAL_ERROR "The LLVM that this build uses is in no Debian package, so a package cannot depend on it.")
endif()
