foreach(directory mysql store lookup call cli)
  add_subdirectory(${directory})
endforeach()

braid_library(
  USES dbnode/call dbnode/lookup runtime/process)
braid_executable(braid-dbnode main.cpp hot)
