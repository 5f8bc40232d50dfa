braid_library(
  SOURCES tcp_input.cpp
  USES runtime/connectors/live)
