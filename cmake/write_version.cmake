# Runs at every build, and touches OUTPUT only when the commit has changed.
execute_process(COMMAND git --git-dir=.git describe --always --dirty --exclude=*
  WORKING_DIRECTORY ${SOURCE_DIR} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
namespace braid {
extern const char* const version = "@VERSION@";
extern const char* const commit = "@commit@";
}
]])
