# The scripts are compiled into the plug-in, in this order.
set(script "")
foreach(file tables.sql minutes.sql reports.sql requests.sql take_input.sql)
  file(READ ${file} text)
  string(APPEND script "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
file(CONFIGURE OUTPUT script.cpp @ONLY CONTENT [[
#include "linearroad/sql/function.h"

const char* const braid::lr::sql_script = R"sql(@script@)sql";
]])

braid_library(
  COLD_SOURCES function.cpp ${CMAKE_CURRENT_BINARY_DIR}/script.cpp
  USES linearroad/schemas)
