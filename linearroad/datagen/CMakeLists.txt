braid_library(
  COLD_SOURCES generate.cpp interruption.cpp resources.cpp row_file.cpp size_estimate.cpp
  USES linearroad/generator runtime/connectors/file
  LIBRARIES absl::cleanup)
