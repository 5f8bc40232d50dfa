braid_library(
  SOURCES text_format.cpp utf8.cpp
  SOURCES utf8_validation.cpp
  USES proto/detail
  LIBRARIES absl::strings PkgConfig::simdjson)
