braid_library(KERNELS
  SOURCES minute_counts.cpp partition.cpp sequence_key.cpp value_parser.cpp value_text.cpp values.cpp
  USES proto/plan)
