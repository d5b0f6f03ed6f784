find_package(CUDAToolkit REQUIRED)
# Later cards run it too, since the driver compiles the intermediate code that comes with it.
if(NOT DRUSE_GPU_ARCH)
  set(DRUSE_GPU_ARCH sm_75)
endif()
set(gpu_compiler ${CUDAToolkit_NVCC_EXECUTABLE} -x cu -arch=${DRUSE_GPU_ARCH} -ccbin ${CMAKE_CXX_COMPILER}
  --expt-relaxed-constexpr -Werror cross-execution-space-call -lineinfo -Xcompiler -fPIC)
set(gpu_width 32)
set(gpu_includes ${CUDAToolkit_INCLUDE_DIRS})
set(gpu_libraries CUDA::cudart_static -Wl,-rpath,${CUDAToolkit_LIBRARY_DIR})
set(gpu_blas libcublas.so.${CUDAToolkit_VERSION_MAJOR})
set(gpu_fft libcufft.so)
