braid_library(
  COLD_SOURCES monitored_commands.cpp rate.cpp rating.cpp resource_limits.cpp resource_monitor.cpp search.cpp
               trial.cpp trial_input.cpp usage.cpp
  USES linearroad/drive)
