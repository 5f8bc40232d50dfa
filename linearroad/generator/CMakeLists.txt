braid_library(
  SOURCES expressway.cpp generate_hooks.cpp scenario.cpp segment_history.cpp toll_history.cpp traffic.cpp
  USES linearroad/schemas
  LIBRARIES absl::strings)
# It defines the functions of schemas/generate_hooks.h.
target_link_libraries(braid_linearroad_schemas PRIVATE braid_linearroad_generator)
