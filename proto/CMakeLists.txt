braid_add_include_rule(proto/detail)
add_library(braid_proto_detail INTERFACE)

# The public headers. A plug-in links this library.
braid_library(KERNELS
  SOURCES event_time.cpp multiarray.cpp multiplication.cpp schema.cpp
  COLD_SOURCES catalog.cpp declarations.cpp format_engine.cpp query_function.cpp
  PRIVATE_USES proto/detail)

foreach(directory plan batch wire)
  add_subdirectory(${directory})
endforeach()
