braid_library(
  SOURCES checksum.cpp file_lock.cpp io_executor.cpp journal.cpp prefix_checksum.cpp recovery_files.cpp
          snapshot_file.cpp spill_file.cpp
  USES proto/plan runtime/os runtime/text
  LIBRARIES PkgConfig::xxhash)
