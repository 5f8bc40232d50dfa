braid_library(KERNELS
  SOURCES merger.cpp writer.cpp zip.cpp
  USES runtime/connectors/file runtime/process)
braid_executable(braid-merger main.cpp hot)
