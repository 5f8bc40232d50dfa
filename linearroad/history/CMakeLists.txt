braid_library(
  SOURCES blob_table.cpp entry_sorter.cpp expenditure.cpp packing.cpp request_picker.cpp share_spool.cpp
          travel_time.cpp vehicle_days.cpp
  USES linearroad/scratch linearroad/traffic
  LIBRARIES absl::strings hwy::hwy_contrib)
