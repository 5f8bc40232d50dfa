braid_library(
  COLD_SOURCES control_channel.cpp host.cpp
  USES proto/wire runtime/os runtime/plugins)
