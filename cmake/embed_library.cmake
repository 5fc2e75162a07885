# Writes OUTPUT, a C++ source that holds every .trawl file of FOLDER/kubernetes.
file(GLOB paths RELATIVE ${FOLDER} ${FOLDER}/kubernetes/*.trawl)
set(entries "")
foreach(path IN LISTS paths)
  file(READ ${FOLDER}/${path} text)
  string(APPEND entries "      {\"${path}\", R\"trawl(${text})trawl\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include <vector>

#include \"model/syntax/library.h\"

std::span<const trawl::syntax::LibraryFile> trawl::syntax::library_files() {
  static const std::vector<LibraryFile> files = {
${entries}  };
  return files;
}
")
