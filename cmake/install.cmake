# Components: `program`, `development`, and `bundle`, which only the tarball has.
set(CMAKE_INSTALL_DOCDIR share/doc/druse)
include(GNUInstallDirs)

# Unlike a RUNPATH, an RPATH also holds for the libraries' own needs, and comes before a cluster's LD_LIBRARY_PATH.
set(bundle_folder lib/druse)
set_property(TARGET druse PROPERTY INSTALL_RPATH "$ORIGIN/../${bundle_folder}" ${CMAKE_INSTALL_RPATH})
target_link_options(druse PRIVATE LINKER:--disable-new-dtags)

install(TARGETS druse COMPONENT program)
install(FILES LICENSE README.md TYPE DOC COMPONENT program)
install(DIRECTORY docs examples TYPE DOC COMPONENT program PATTERN __pycache__ EXCLUDE)

# The program writes its own completion scripts.
set(shells bash zsh fish)
set(scripts bash-completion/completions/druse zsh/vendor-completions/_druse fish/vendor_completions.d/druse.fish)
foreach(shell script IN ZIP_LISTS shells scripts)
  set(made ${PROJECT_BINARY_DIR}/completion.${shell})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:druse>\" --completion ${shell} OUTPUT_FILE \"${made}\"
    COMMAND_ERROR_IS_FATAL ANY)" COMPONENT program)
  cmake_path(GET script PARENT_PATH folder)
  cmake_path(GET script FILENAME name)
  install(FILES ${made} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} RENAME ${name} COMPONENT program)
endforeach()

# All that the program loads but the C library, which belongs to the node. MongoDB's driver is opened at run time.
list(FILTER mongoc_LINK_LIBRARIES INCLUDE REGEX "libmongoc")
configure_file(cmake/bundle.cmake.in bundle.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/bundle.cmake COMPONENT bundle EXCLUDE_FROM_ALL)

include(cmake/export.cmake)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME druse)
set(CPACK_PACKAGE_CONTACT "The Druse developers")
set(CPACK_PACKAGE_DESCRIPTION "Druse predicts which crystal a formula forms at a given pressure.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME druse-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Any OpenBLAS would satisfy the linker, but the program refuses the serial one.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-pthread)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "lammps-data, libmongoc-1.0-0")
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} Druse program /)
set(CPACK_BUNDLE_PROJECT ${PROJECT_BINARY_DIR} Druse bundle /)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package_kinds.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
