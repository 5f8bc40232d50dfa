# CPack runs this for each package, once Braid is installed in a temporary directory.
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})

file(MAKE_DIRECTORY ${prefix}/lib/braid/carried)
foreach(library IN LISTS CPACK_BRAID_CXX_RUNTIME)
  cmake_path(GET library FILENAME name)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND strip --strip-debug -o ${prefix}/lib/braid/carried/${name} ${library})
endforeach()
file(WRITE ${prefix}/share/doc/braid/licences/gcc
  "libstdc++ and libgcc are from GCC ${CPACK_BRAID_CXX_VERSION}, copyright Free Software Foundation, Inc.\n"
  "Licence: GPL 3 (common-licenses/GPL-3), with the GCC Runtime Library Exception 3.1.\n"
  "Source and exception: https://gcc.gnu.org\n")

if(CPACK_GENERATOR STREQUAL TGZ)
  set(carry --carry)
endif()
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/add-third-parties ${carry} ${prefix} ${CPACK_BRAID_COMPILED_IN})
