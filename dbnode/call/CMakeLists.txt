braid_library(
  COLD_SOURCES call_role.cpp procedures.cpp
  USES dbnode/store)
