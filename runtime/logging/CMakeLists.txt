braid_library(
  COLD_SOURCES crash_trace.cpp log.cpp log_files.cpp
  USES runtime/os
  LIBRARIES absl::time stdc++exp)
