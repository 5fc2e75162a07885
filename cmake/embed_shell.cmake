# Writes OUTPUT, a C++ source that holds the parts of FOLDER, joined, without the first line of each.
set(script "")
foreach(part options shape objects pods scenarios verdicts)
  file(READ ${FOLDER}/${part}.sh text)
  string(FIND "${text}" "\n" first_line_end)
  string(SUBSTRING "${text}" ${first_line_end} -1 text)
  string(APPEND script "${text}")
endforeach()
file(WRITE ${OUTPUT} "#include \"cluster/reproduce/shell.h\"

const std::string_view trawl::cluster::reproduce::shell_functions = R\"trawl(${script})trawl\";
")
