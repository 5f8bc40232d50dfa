braid_library(
  SOURCES batcher.cpp strides.cpp
  USES runtime/connectors/file)
