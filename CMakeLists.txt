cmake_minimum_required(VERSION 3.25)
project(Braid VERSION 0.1.0 LANGUAGES CXX)

option(BRAID_TESTS "Build the tests and benchmarks" ON)
option(BRAID_WERROR "Treat warnings as errors" OFF)
option(BRAID_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BRAID_FUZZ "Link the fuzzers; it needs Clang and BRAID_SANITIZE" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/braid)
# The archive carries its libraries there. Unlike RUNPATH, RPATH also holds for the libraries that those need.
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib/braid/carried)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
add_link_options(LINKER:--disable-new-dtags)

find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "")
endif()

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${BRAID_WERROR}>:-Werror>)
# Line tables let a profiler or a stack trace name the source of an optimised build.
add_compile_options($<$<CONFIG:Release>:-g1>)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Or libbacktrace finds no names in them.
  add_compile_options(-fdebug-default-version=4 -fdebug-info-for-profiling)
endif()
# A run starts a dozen processes, and each library that one does not need costs it time.
add_link_options(LINKER:--as-needed)
include_directories(${PROJECT_SOURCE_DIR})
if(BRAID_SANITIZE)
  add_compile_options(-O1 -UNDEBUG -fsanitize=address,undefined -fno-sanitize-recover=all
                      $<$<BOOL:${BRAID_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/libraries.cmake)
include(cmake/plugin_interface.cmake)

foreach(folder proto runtime splitter worker merger dbnode coordinator linearroad)
  add_subdirectory(${folder})
endforeach()
include(cmake/folders.cmake)
include(cmake/install.cmake)

if(BRAID_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
