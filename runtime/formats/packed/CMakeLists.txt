braid_library(
  SOURCES packed_file.cpp
  USES proto/batch runtime/formats)
