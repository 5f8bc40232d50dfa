braid_library(
  SOURCES control_socket.cpp link_sockets.cpp run_clock.cpp shared_blocks.cpp
  COLD_SOURCES membership.cpp zap_authenticator.cpp
  USES runtime/dataflow
  LIBRARIES PkgConfig::zmq)
