braid_library(
  COLD_SOURCES page.cpp run_report.cpp
  USES proto/wire)
