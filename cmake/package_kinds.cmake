# CPack reads this for each kind of package. The .deb depends on its libraries, and an archive holds them.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_BUNDLE_PROJECT})
endif()
