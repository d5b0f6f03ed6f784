cmake_minimum_required(VERSION 3.25)
project(Druse VERSION 0.1.0 DESCRIPTION "Crystal structure prediction" LANGUAGES C CXX)

option(DRUSE_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(DRUSE_TESTS "Add the tests, which need GoogleTest and RapidCheck" OFF)
option(DRUSE_PYTHON "Add Python's module, which needs pybind11" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# What is installed finds its libraries where the build did.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# That leaves out folders within the project, where the launcher keeps conda's libraries.
if(EXISTS ${PROJECT_SOURCE_DIR}/.env/conda-meta)
  set(CMAKE_INSTALL_RPATH ${PROJECT_SOURCE_DIR}/.env/lib)
endif()

if(SKBUILD)
  message(STATUS "If a library is not found below, see docs/install.md")
endif()
include(cmake/libraries.cmake)
include(cmake/gpu.cmake)
include(cmake/layers.cmake)
add_subdirectory(src)
add_subdirectory(bench EXCLUDE_FROM_ALL)
include(cmake/install.cmake)

if(DRUSE_PYTHON)
  add_subdirectory(python)
endif()

if(DRUSE_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
