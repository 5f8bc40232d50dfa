braid_library(KERNELS
  SOURCES accounts.cpp expressways.cpp functions.cpp road.cpp speeds.cpp stops.cpp
  USES linearroad/schemas)
