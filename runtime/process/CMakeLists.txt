braid_library(
  COLD_SOURCES cpu_affinity.cpp node_loop.cpp node_main.cpp recording.cpp recording_replay.cpp taps.cpp
  USES runtime/formats/csv runtime/logging runtime/operators runtime/transport
  LIBRARIES PkgConfig::hwloc)
