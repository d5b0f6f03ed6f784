find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(druse_tests ${sources})
target_link_libraries(druse_tests PRIVATE druse_api GTest::gmock_main rapidcheck PkgConfig::fftw PkgConfig::spglib SQLite::SQLite3)
# The code under test is optimised in its libraries; the tests themselves only need to compile quickly.
target_compile_options(druse_tests PRIVATE -O0)
set_source_files_properties(support.cpp PROPERTIES
  COMPILE_DEFINITIONS "DRUSE_PROGRAM=\"$<TARGET_FILE:druse>\";DRUSE_ROOT=\"${PROJECT_SOURCE_DIR}\"")
add_dependencies(druse_tests druse)

include(GoogleTest)
# Those that need a server are run by tests/cluster, the emulator's slow ones by scripts/check-gpu-builds, and the
# FPGA's by scripts/test --fpga.
gtest_discover_tests(druse_tests TEST_FILTER -MongoDB/*:*Slowly*:Fpga* DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)
