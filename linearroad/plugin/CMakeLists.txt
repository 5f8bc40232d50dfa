braid_library(
  COLD_SOURCES catalog.cpp
  USES linearroad/history linearroad/sql)
