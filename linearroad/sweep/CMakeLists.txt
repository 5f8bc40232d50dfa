add_subdirectory(page)

braid_library(
  COLD_SOURCES grid.cpp measurement.cpp results.cpp sweep.cpp
  USES linearroad/rate
  LIBRARIES braid_sweep_page)
