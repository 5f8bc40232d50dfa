braid_library(
  COLD_SOURCES server_settings.cpp
  USES proto proto/detail)
