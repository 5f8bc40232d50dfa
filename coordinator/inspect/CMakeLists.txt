braid_library(
  COLD_SOURCES activity.cpp commands.cpp live_run.cpp tap.cpp tap_condition.cpp top.cpp top_formats.cpp
  USES coordinator/run
  LIBRARIES ${CURSES_LIBRARIES})
