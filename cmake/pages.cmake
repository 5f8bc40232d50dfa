find_file(CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js REQUIRED)

function(read_page_files variable)
  set(text "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} part)
    string(APPEND text "${part}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# braid_page(NAME SUBJECT word BODY file STYLES ... SCRIPTS ...) makes the library braid_NAME, which defines braid::NAME
# for page_with. A page must work offline, so its parts, those in runtime/report and Chart.js become one string.
function(braid_page name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SUBJECT;BODY" "STYLES;SCRIPTS")
  set(shared ${PROJECT_SOURCE_DIR}/runtime/report)
  set(subject ${arg_SUBJECT})
  read_page_files(body ${arg_BODY})
  read_page_files(styles ${shared}/page.css ${arg_STYLES})
  read_page_files(chart_js ${CHART_JS})
  read_page_files(scripts ${shared}/elements.js ${shared}/plot.js ${arg_SCRIPTS})
  read_page_files(frame ${shared}/frame.html)
  string(CONFIGURE "${frame}" page @ONLY)
  file(CONFIGURE OUTPUT ${name}.cpp @ONLY
    CONTENT "namespace braid { extern const char @name@[] = R\"page(@page@)page\"; }\n")
  add_library(braid_${name} STATIC ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
endfunction()
