# Writes OUTPUT, a C++ source that holds the parts of FOLDER, joined, without the first line of each.
set(source "#include \"cluster/reproduce/shell.h\"\n")

function(embed name)
  set(script "")
  foreach(part IN LISTS ARGN)
    file(READ ${FOLDER}/${part}.sh text)
    string(FIND "${text}" "\n" first_line_end)
    string(SUBSTRING "${text}" ${first_line_end} -1 text)
    string(APPEND script "${text}")
  endforeach()
  set(source "${source}\nconst std::string_view trawl::cluster::reproduce::${name} = R\"trawl(${script})trawl\";\n"
      PARENT_SCOPE)
endfunction()

embed(shell_functions options shape objects pods scenarios verdicts)
embed(apply_functions options apply)
file(WRITE ${OUTPUT} "${source}")
