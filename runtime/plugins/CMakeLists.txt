braid_library(
  COLD_SOURCES plugin_guard.cpp plugin_loader.cpp
  USES proto
  LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(braid_runtime_plugins PRIVATE ${plugin_include_dir})
