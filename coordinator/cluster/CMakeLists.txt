braid_library(
  COLD_SOURCES addresses.cpp gateway.cpp gateways.cpp log_replicator.cpp mesh.cpp preflight.cpp remote_launcher.cpp
               remote_paths.cpp stdio_channel.cpp
  COLD_SOURCES protocol.cpp remote_command.cpp
  USES coordinator/host coordinator/report)
