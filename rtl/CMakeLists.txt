# The simulator that --device fpga-sim loads, and the test of the arithmetic units.
find_package(verilator REQUIRED)
file(GLOB modules CONFIGURE_DEPENDS *.sv)
list(FILTER modules EXCLUDE REGEX "/sizes\\.sv$")
list(PREPEND modules ${CMAKE_CURRENT_SOURCE_DIR}/sizes.sv)

# druse_model(<target> <class> <top module> <parameter> [more sources])
function(druse_model target class top parameter)
  verilate(${target} PREFIX ${class} TOP_MODULE ${top} SOURCES ${modules} ${ARGN}
    VERILATOR_ARGS -G${parameter} -O3 --x-initial unique --inline-mult 0 --output-split 0)
  target_include_directories(${target} SYSTEM PRIVATE ${VERILATOR_ROOT}/include
    ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/${class}.dir)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
endfunction()

add_library(druse_fpga_sim MODULE sim/simulated_chip.cpp)
target_include_directories(druse_fpga_sim PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(druse_fpga_sim PRIVATE Threads::Threads)
set_target_properties(druse_fpga_sim PROPERTIES CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
druse_model(druse_fpga_sim FftChip druse_chip LOGIC=0)
druse_model(druse_fpga_sim GramSchmidtChip druse_chip LOGIC=1)

if(DRUSE_TESTS)
  find_package(GTest REQUIRED)
  add_executable(druse_arithmetic_test sim/arithmetic_test.cpp)
  target_link_libraries(druse_arithmetic_test PRIVATE GTest::gtest_main)
  druse_model(druse_arithmetic_test Arithmetic32 arithmetic WIDTH=32 sim/arithmetic.sv)
  druse_model(druse_arithmetic_test Arithmetic64 arithmetic WIDTH=64 sim/arithmetic.sv)
endif()
