# Each source directory is one target, named for its path: runtime/formats/csv is braid_runtime_formats_csv.

# braid_set_profile(TARGET PROFILE) selects an optimisation level and its precompiled header:
#   hot    code on a row's path
#   cold   code that runs once or per control message, where optimising costs more than it gains
#   test   tests, with assertions on
function(braid_set_profile target profile)
  target_compile_options(${target} PRIVATE ${${profile}_options})
  target_precompile_headers(${target} REUSE_FROM braid_precompiled_${profile})
endfunction()

function(braid_add_profile profile)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OPTIONS;HEADERS")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
  add_library(braid_precompiled_${profile} OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_compile_options(braid_precompiled_${profile} PRIVATE ${arg_OPTIONS})
  target_precompile_headers(braid_precompiled_${profile} PRIVATE <cmake/precompiled.h> ${arg_HEADERS})
  set(${profile}_options ${arg_OPTIONS} PARENT_SCOPE)
endfunction()

braid_add_profile(hot OPTIONS $<$<CONFIG:Release>:-O2>)
braid_add_profile(cold OPTIONS $<$<CONFIG:Release>:-Og> HEADERS <nlohmann/json.hpp>)

# Sets `result` to the targets of the directories that follow.
function(braid_get_targets result)
  list(TRANSFORM ARGN REPLACE / _ OUTPUT_VARIABLE ${result})
  list(TRANSFORM ${result} PREPEND braid_)
  return(PROPAGATE ${result})
endfunction()

# braid_library(...) defines this directory's target.
#   SOURCES       files that are compiled as one translation unit, in the hot profile. Repeat the keyword to keep a unit
#                 under about 10 s, or to keep a program from linking a shared library for code that it does not call.
#   COLD_SOURCES  the same, in the cold profile
#   KERNELS       a flag: SOURCES have loops over rows, and get -O3 to vectorise them
#   USES          the directories that it may include, with those that they use. They must be added before it.
#   PRIVATE_USES  the same, but its own users do not inherit them
#   LIBRARIES     third-party libraries
function(braid_library)
  cmake_parse_arguments(PARSE_ARGV 0 arg KERNELS "" "SOURCES;COLD_SOURCES;USES;PRIVATE_USES;LIBRARIES")
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE directory)
  braid_add_include_rule(${directory} USES ${arg_USES} PRIVATE_USES ${arg_PRIVATE_USES})
  braid_get_targets(target ${directory})
  braid_get_targets(dependencies ${arg_USES})

  if(NOT arg_SOURCES AND NOT arg_COLD_SOURCES)
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${dependencies} ${arg_LIBRARIES})
    return()
  endif()

  set(unit_count 0)
  foreach(argument IN LISTS ARGV)
    if(argument MATCHES "SOURCES$")
      math(EXPR unit_count "${unit_count} + 1")
    elseif(argument MATCHES "[.]cpp$")
      set_source_files_properties(${argument} PROPERTIES UNITY_GROUP ${unit_count})
    endif()
  endforeach()
  set(CMAKE_UNITY_BUILD ${BRAID_UNITY})

  add_library(${target} STATIC)
  target_link_libraries(${target} PUBLIC ${dependencies} ${arg_LIBRARIES})
  if(NOT arg_SOURCES)
    braid_add_units(${target} cold ${arg_COLD_SOURCES})
    return()
  endif()
  braid_add_units(${target} hot ${arg_SOURCES})
  if(arg_KERNELS)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O3>)
  endif()
  if(arg_COLD_SOURCES)
    add_library(${target}_cold OBJECT)
    braid_add_units(${target}_cold cold ${arg_COLD_SOURCES})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_cold>)
  endif()
endfunction()

function(braid_add_units target profile)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP UNITY_BUILD_RELOCATABLE ON)
  braid_set_profile(${target} ${profile})
endfunction()

# braid_executable(NAME SOURCE PROFILE) links SOURCE with this directory's target.
function(braid_executable name source profile)
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE directory)
  braid_get_targets(library ${directory})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library})
  braid_set_profile(${name} ${profile})
  add_dependencies(${name} braid_check_includes)
endfunction()
