braid_library(
  SOURCES registry.cpp
  USES runtime/connectors/file runtime/connectors/tcp)
