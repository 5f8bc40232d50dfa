braid_library(
  COLD_SOURCES connection.cpp private_server.cpp
  USES proto/plan runtime/logging runtime/plugins
  LIBRARIES ${MYSQLCPPCONN_LIBRARY})
