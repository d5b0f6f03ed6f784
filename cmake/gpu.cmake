set(DRUSE_GPU OFF CACHE STRING "The GPU back end: OFF, or the name of a file in cmake/vendors, in capitals")
set(DRUSE_GPU_ARCH "" CACHE STRING "The GPU's architecture, in the vendor's words. Each has a default")

# A vendor's file sets:
#   gpu_compiler    the command that compiles a file of kernels
#   gpu_width       the lanes of a warp on that architecture
#   gpu_includes    for the host's code
#   gpu_libraries   the runtime, and a run path to the other libraries
#   gpu_blas, gpu_fft  the file names of those
#   gpu_solver      that of its LAPACK, if src/gpu/vendors has a NAME_solver.cpp for it
#   gpu_sanitizers  commands that check a program's kernels, if it has any
if(DRUSE_GPU)
  string(TOLOWER ${DRUSE_GPU} gpu_vendor)
  if(NOT EXISTS ${CMAKE_CURRENT_LIST_DIR}/vendors/${gpu_vendor}.cmake)
    message(FATAL_ERROR "DRUSE_GPU is ${DRUSE_GPU}, but cmake/vendors has no ${gpu_vendor}.cmake")
  endif()
  include(${CMAKE_CURRENT_LIST_DIR}/vendors/${gpu_vendor}.cmake)
  set(gpu_definitions "DRUSE_VENDOR_HEADER=\"gpu/vendors/${gpu_vendor}.hpp\"" DRUSE_GPU_WIDTH=${gpu_width})
  add_custom_target(druse_gpu_kernels)
  list(TRANSFORM gpu_sanitizers APPEND "\n")
  file(WRITE ${PROJECT_BINARY_DIR}/gpu-sanitizers.txt ${gpu_sanitizers} "")
endif()

# Adds the vendor's compilation of a file of kernels to a layer.
function(druse_add_gpu_kernels target source)
  cmake_path(GET source STEM name)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}_${name}.gpu.o)
  list(TRANSFORM gpu_definitions PREPEND -D OUTPUT_VARIABLE definitions)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
    COMMAND ${gpu_compiler} -std=c++17 -O3 ${definitions} -I${PROJECT_SOURCE_DIR}/src -MD -MF ${object}.d -c ${source} -o ${object})
  add_custom_target(${target}_${name} DEPENDS ${object})
  add_dependencies(druse_gpu_kernels ${target}_${name})
  add_dependencies(${target} ${target}_${name})
  target_sources(${target} PRIVATE ${object})
endfunction()
