braid_library(
  SOURCES answer_recorder.cpp channel.cpp collector.cpp sender.cpp
  COLD_SOURCES drive.cpp engine_link.cpp engine_process.cpp histories.cpp
  USES linearroad/datagen linearroad/validator)
