braid_library(
  SOURCES file_partition.cpp file_source.cpp file_watermarks.cpp
  SOURCES journaled_source.cpp row_checksum.cpp sequential_source.cpp stream_watermark.cpp watermark_generator.cpp
  COLD_SOURCES input_journal.cpp skipped_input.cpp source.cpp
  USES runtime/connectors runtime/dataflow runtime/replay)
