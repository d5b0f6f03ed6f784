# The CMake package. It names the very libraries that this build linked, so that its users need not find them again.
include(CMakePackageConfigHelpers)

# Adds what an item of a link line stands for to `layers`, which are Druse's own, and to `outside`.
function(druse_gather item)
  string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
  if(item IN_LIST layers OR item MATCHES "^::@")
    return()
  elseif(NOT TARGET "${item}")
    list(APPEND outside "${item}")
  else()
    get_target_property(type ${item} TYPE)
    get_target_property(is_imported ${item} IMPORTED)
    if(is_imported AND NOT type STREQUAL INTERFACE_LIBRARY)
      list(APPEND outside $<TARGET_LINKER_FILE:${item}>)
    elseif(type STREQUAL STATIC_LIBRARY)
      list(APPEND layers ${item})
    endif()
    get_property(needs TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
    foreach(need IN LISTS needs)
      druse_gather("${need}")
    endforeach()
  endif()
  return(PROPAGATE layers outside)
endfunction()

block()
  druse_gather(druse_api)
  list(REMOVE_DUPLICATES outside)
  set(archive_folder ${CMAKE_INSTALL_LIBDIR}/druse)
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Druse)
  install(TARGETS ${layers} ARCHIVE DESTINATION ${archive_folder} COMPONENT development)
  install(DIRECTORY src/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/druse COMPONENT development
    FILES_MATCHING PATTERN *.hpp PATTERN cli EXCLUDE)

  set(made ${PROJECT_BINARY_DIR}/export)
  configure_package_config_file(cmake/DruseConfig.cmake.in ${made}/DruseConfig.cmake.in
    INSTALL_DESTINATION ${package_folder} PATH_VARS archive_folder CMAKE_INSTALL_INCLUDEDIR
    NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
  file(GENERATE OUTPUT ${made}/DruseConfig.cmake INPUT ${made}/DruseConfig.cmake.in)
  write_basic_package_version_file(${made}/DruseConfigVersion.cmake COMPATIBILITY SameMinorVersion)
  install(FILES ${made}/DruseConfig.cmake ${made}/DruseConfigVersion.cmake DESTINATION ${package_folder}
    COMPONENT development)
endblock()
