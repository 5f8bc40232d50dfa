foreach(directory scratch schemas generator traffic history sql plugin datagen validator drive rate sweep command)
  add_subdirectory(${directory})
endforeach()

braid_library(
  USES linearroad/plugin)
add_library(linearroad MODULE plugin_entry.cpp)
set_target_properties(linearroad PROPERTIES PREFIX "")
target_include_directories(linearroad PRIVATE ${plugin_include_dir})
target_link_libraries(linearroad PRIVATE braid_linearroad)
