# Writes OUTPUT, a C++ source that holds FOLDER/page.html with the files that it links to put in their places.
file(READ ${FOLDER}/page.html page)
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*.css ${FOLDER}/*.js)
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} text)
  string(REPLACE "<link rel=\"stylesheet\" href=\"${name}\">" "<style>\n${text}</style>" page "${page}")
  string(REPLACE "<script src=\"${name}\"></script>" "<script>\n${text}</script>" page "${page}")
endforeach()
file(WRITE ${OUTPUT} "#include \"counterexamples/export/page/assets.h\"

const std::string_view trawl::counterexamples::page_template = R\"trawl(${page})trawl\";
")
