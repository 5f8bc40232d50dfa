braid_library(
  USES linearroad/sweep)
braid_executable(braid-lr main.cpp cold)
