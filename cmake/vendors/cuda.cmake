find_package(CUDAToolkit REQUIRED)
# For this machine's cards. The drivers of others compile the intermediate code that comes with it.
if(NOT DRUSE_GPU_ARCH)
  set(DRUSE_GPU_ARCH native)
endif()
set(gpu_compiler ${CUDAToolkit_NVCC_EXECUTABLE} -x cu -arch=${DRUSE_GPU_ARCH} -gencode=arch=compute_75,code=compute_75
  -ccbin ${CMAKE_CXX_COMPILER}
  --expt-relaxed-constexpr --ftz=true -Werror cross-execution-space-call -lineinfo -Xcompiler -fPIC)
set(gpu_width 32)
set(gpu_includes ${CUDAToolkit_INCLUDE_DIRS})
set(gpu_libraries CUDA::cudart_static -Wl,-rpath,${CUDAToolkit_LIBRARY_DIR})
set(gpu_blas libcublas.so.${CUDAToolkit_VERSION_MAJOR})
file(REAL_PATH ${CUDA_cufft_LIBRARY} gpu_fft)
string(REGEX MATCH "libcufft[.]so[.][0-9]+" gpu_fft ${gpu_fft})
# With older toolkits, the host solves the eigenproblems.
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.6)
  file(REAL_PATH ${CUDA_cusolver_LIBRARY} gpu_solver)
  string(REGEX MATCH "libcusolver[.]so[.][0-9]+" gpu_solver ${gpu_solver})
endif()
set(gpu_sanitizers memcheck racecheck synccheck initcheck)
list(TRANSFORM gpu_sanitizers PREPEND "${CUDAToolkit_BIN_DIR}/compute-sanitizer --error-exitcode 1 --tool ")
