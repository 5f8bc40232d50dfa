# The layout is the same in the build directory and under any prefix, so programs find the rest from their own place.
file(GLOB topologies CONFIGURE_DEPENDS deploy/*.yaml)
list(FILTER topologies EXCLUDE REGEX "/hosts[.]yaml$")
foreach(topology IN LISTS topologies)
  cmake_path(GET topology FILENAME name)
  configure_file(${topology} share/braid/${name} COPYONLY)
endforeach()
configure_file(deploy/demo bin/braid-demo COPYONLY)

set(braid_programs braid braid-db braid-dbnode braid-lr braid-merger braid-reader braid-splitter braid-worker)
install(TARGETS ${braid_programs} DESTINATION bin)
install(PROGRAMS deploy/demo DESTINATION bin RENAME braid-demo)
install(TARGETS linearroad braid_proto DESTINATION lib/braid)
install(FILES ${topologies} DESTINATION share/braid)

install(FILES README.md CHANGELOG.md DESTINATION share/doc/braid)
install(FILES deploy/braid.sbatch deploy/hosts.yaml DESTINATION share/doc/braid/deploy)
install(DIRECTORY docs examples DESTINATION share/doc/braid USE_SOURCE_PERMISSIONS PATTERN build EXCLUDE)

include(CMakePackageConfigHelpers)
configure_package_config_file(cmake/BraidConfig.cmake.in package/BraidConfig.cmake
  INSTALL_DESTINATION lib/cmake/Braid NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(package/BraidConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION lib/cmake/Braid)
install(FILES ${plugin_include_dir}/braid/plugin.h DESTINATION include/braid)
install(FILES ${public_headers} DESTINATION include/braid/proto)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME braid)
set(CPACK_PACKAGE_CONTACT "The Braid maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Distributed stream system, with the Linear Road benchmark")
set(CPACK_PACKAGE_DESCRIPTION
  "Braid splits a stream over processes, maps it, joins it with history in\nsharded MySQL, and merges the results.")
set(CPACK_PACKAGE_FILE_NAME braid-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "mariadb-server-core | virtual-mysql-server-core, mariadb-client-core | virtual-mysql-client-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gdb, openssh-client")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/before_packing.cmake)

# A file from each library whose code is compiled into Braid, by which its licence is found.
set(CPACK_BRAID_COMPILED_IN ${CHART_JS} ${CLI11_CONFIG} ${CPPZMQ_INCLUDE_DIR}/zmq.hpp
  ${MSGPACK_INCLUDE_DIR}/msgpack.hpp ${nlohmann_json_CONFIG})
# Both packages carry this compiler's C++ runtime, since Debian 12's is too old.
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND CPACK_BRAID_CXX_RUNTIME ${path})
endforeach()
set(CPACK_BRAID_CXX_VERSION ${CMAKE_CXX_COMPILER_VERSION})
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
