# A plug-in that throws where it is told to, and the same as another version of Braid would build it.
block()
  set(plugin_version "0.0.9 (interface 0123abcd)")
  configure_file(${PROJECT_SOURCE_DIR}/cmake/plugin.h.in outdated/braid/plugin.h @ONLY)
endblock()
foreach(name faulty outdated)
  add_library(${name} MODULE faulty_plugin.cpp)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name} PRIVATE braid_proto)
  target_compile_options(${name} PRIVATE -O0)
endforeach()
target_include_directories(faulty PRIVATE ${plugin_include_dir})
target_include_directories(outdated PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/outdated)

# The tests build the example as a user would. This gives it the project's warnings and linter too.
add_library(drops_example OBJECT ${PROJECT_SOURCE_DIR}/examples/market/plugin/drops.cpp)
target_link_libraries(drops_example PRIVATE braid_proto)
braid_set_profile(drops_example test)
target_include_directories(drops_example PRIVATE ${plugin_include_dir})

braid_test(package RUNS_PROGRAMS SOURCES include_rules_test.cpp install_test.cpp plugins_test.cpp version_1_test.cpp)
add_dependencies(package_test faulty outdated)
