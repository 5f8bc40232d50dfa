braid_library(
  COLD_SOURCES scratch_file.cpp
  USES proto)
