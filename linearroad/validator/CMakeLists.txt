braid_library(KERNELS
  SOURCES answer.cpp answer_parser.cpp answer_reader.cpp lenient_line_parser.cpp minute_digests.cpp
  SOURCES copies_digest.cpp
  SOURCES expected_answers.cpp expenditure_model.cpp road_model.cpp row_files.cpp traffic.cpp travel_model.cpp
  COLD_SOURCES answer_diff.cpp answer_set.cpp fault_listing.cpp layout.cpp validate.cpp
  COLD_SOURCES options.cpp run_record.cpp verdict.cpp
  USES linearroad/schemas linearroad/scratch runtime/replay runtime/report
  LIBRARIES absl::flat_hash_map absl::flat_hash_set hwy::hwy)
