braid_library(
  COLD_SOURCES plan_compatibility.cpp recovery.cpp resend_time.cpp run_metadata.cpp
  USES coordinator/cluster)
