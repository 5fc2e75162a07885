# Writes OUTPUT, a C++ source that holds every .trawl file under FOLDER.
file(GLOB_RECURSE paths RELATIVE ${FOLDER} ${FOLDER}/*.trawl)
set(entries "")
foreach(path IN LISTS paths)
  file(READ ${FOLDER}/${path} text)
  string(APPEND entries "      make_source(\"${path}\", R\"trawl(${text})trawl\"),\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"cluster/embedded/models.h\"

const std::vector<trawl::SourcePtr>& trawl::cluster::model_files() {
  static const std::vector<SourcePtr> files = {
${entries}  };
  return files;
}
")
