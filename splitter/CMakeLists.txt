add_subdirectory(source)
braid_library(
  SOURCES batch_planner.cpp checkpoint_schedule.cpp pacer.cpp reader.cpp
  SOURCES splitter.cpp time_merge.cpp
  USES runtime/process splitter/source)
braid_executable(braid-reader reader_main.cpp hot)
braid_executable(braid-splitter splitter_main.cpp hot)
