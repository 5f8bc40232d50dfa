braid_library(
  SOURCES schemas.cpp
  USES proto)
