braid_library(
  COLD_SOURCES commands.cpp
  USES dbnode/store)
braid_executable(braid-db main.cpp cold)
