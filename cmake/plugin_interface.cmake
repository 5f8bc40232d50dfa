# The headers that a plug-in may use. <braid/plugin.h> includes them all, and states their version.
set(public_headers
  bytes catalog column counters declarations digest error event_time functions multiarray multiplication
  procedure_function query_function row_source schema sql state)
list(TRANSFORM public_headers REPLACE ".+" "proto/\\0.h")

# Builds between two releases have one number, so the version also has a digest of what a plug-in compiles and links.
block(PROPAGATE plugin_version)
  list(TRANSFORM public_headers REPLACE "[.]h$" ".*" OUTPUT_VARIABLE patterns)
  file(GLOB files ${patterns})
  list(FILTER files INCLUDE REGEX "[.](h|cpp)$")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(digest "")
  foreach(file IN LISTS files)
    file(READ ${file} text)
    string(SHA256 digest "${digest}${text}")
  endforeach()
  string(SUBSTRING ${digest} 0 8 digest)
  set(plugin_version "${PROJECT_VERSION} (interface ${digest})")
endblock()

set(plugin_include_dir ${PROJECT_BINARY_DIR}/include)
configure_file(cmake/plugin.h.in ${plugin_include_dir}/braid/plugin.h @ONLY)
