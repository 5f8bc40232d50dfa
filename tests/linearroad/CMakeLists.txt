braid_test(generator SOURCES generator/generator_test.cpp USES linearroad/datagen linearroad/validator)
# The calibration reads twelve million reports.
braid_optimize_sources(generator/generator_test.cpp)
braid_test(traffic SOURCES traffic/traffic_test.cpp USES linearroad/validator)
braid_test(validator
  SOURCES validator/faults_test.cpp validator/formats_test.cpp validator/judging.cpp
  USES linearroad/validator)
braid_test(rating RUNS_PROGRAMS SOURCES drive/drive_test.cpp rate/rate_test.cpp USES linearroad/rate)
braid_test(sweep RUNS_PROGRAMS SOURCES sweep/sweep_test.cpp USES linearroad/sweep)
