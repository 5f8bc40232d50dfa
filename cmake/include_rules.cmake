# What each directory may include, besides its own files and libraries. Every build checks it.

# braid_add_include_rule(DIRECTORY [USES ...] [PRIVATE_USES ...]), with the meanings of braid_library. A rule holds for
# subdirectories that have none of their own.
function(braid_add_include_rule directory)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRIVATE_USES")
  set(exported ${directory})
  foreach(used IN LISTS arg_USES)
    get_property(inherited GLOBAL PROPERTY braid_exported_${used})
    if(NOT inherited)
      message(FATAL_ERROR "${directory} uses ${used}, which must be added before it")
    endif()
    list(APPEND exported ${inherited})
  endforeach()
  list(REMOVE_DUPLICATES exported)
  set_property(GLOBAL PROPERTY braid_exported_${directory} ${exported})
  set_property(GLOBAL APPEND_STRING PROPERTY braid_include_rules
    "list(APPEND directories ${directory})\nset(allowed_${directory} ${exported};${arg_PRIVATE_USES})\n")
endfunction()

function(braid_write_include_rules)
  get_property(rules GLOBAL PROPERTY braid_include_rules)
  file(CONFIGURE OUTPUT include_rules.cmake CONTENT "${rules}")
endfunction()
cmake_language(DEFER CALL braid_write_include_rules)

add_custom_target(braid_check_includes
  COMMAND ${CMAKE_COMMAND} -DRULES=${PROJECT_BINARY_DIR}/include_rules.cmake -P cmake/check_includes.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Checking what each directory includes" VERBATIM)
