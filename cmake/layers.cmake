add_library(druse_options INTERFACE)
# The binary is portable: only Highway's kernels use more than the baseline, and they are chosen at run time.
target_compile_definitions(druse_options INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)"
  EIGEN_DONT_PARALLELIZE
  "EIGEN_STRONG_INLINE=__attribute__((always_inline)) inline"  # else GCC leaves even 3x3 products as calls
  DRUSE_VERSION="${PROJECT_VERSION}")
target_compile_options(druse_options INTERFACE
  -Wall -Wextra -Wshadow -Wno-psabi -Wno-missing-field-initializers -fno-math-errno -ffp-contract=fast)
# The same libraries go into Python's module. Hidden symbols keep their calls direct, and open to inlining.
target_compile_options(druse_options INTERFACE -fPIC -fvisibility=hidden -fvisibility-inlines-hidden)
# Complex products need no checks for infinities.
target_compile_options(druse_options INTERFACE "$<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>")
# GCC 12 warns of overlaps and overflows that cannot happen inside std::string (its bug 105329).
target_compile_options(druse_options INTERFACE "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-stringop-overflow>")
target_link_libraries(druse_options INTERFACE
  Threads::Threads fmt::fmt hwy::hwy PkgConfig::eigen nlohmann_json::nlohmann_json)
if(DRUSE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(druse_options INTERFACE ${sanitizers} -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  target_link_options(druse_options INTERFACE ${sanitizers})
endif()

# druse_layer(<folder> [LIBRARIES ...]) makes the target druse_<folder> from src/<folder>. A layer sees its own headers
# and those of the layers declared before it, and no others.
function(druse_layer folder)
  cmake_parse_arguments(arg "" "" LIBRARIES ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/vendors/")
  add_library(druse_${folder} STATIC ${sources})
  # Highway compiles a file once for each instruction set by including it again, so those stay out of unity builds.
  # So do the GPU's kernels, which are compiled here for the emulator.
  foreach(source IN LISTS sources)
    file(STRINGS ${source} is_kernel REGEX "HWY_TARGET_INCLUDE" LIMIT_COUNT 1)
    file(STRINGS ${source} is_gpu_kernel REGEX "^namespace druse::gpu::DRUSE_BACK_END" LIMIT_COUNT 1)
    if(is_gpu_kernel AND DRUSE_GPU)
      druse_add_gpu_kernels(druse_${folder} ${source})
      # The precompiled header stays valid, since it never names this.
      set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS DRUSE_HAS_GPU)
    endif()
    if(is_kernel OR is_gpu_kernel)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
  set(view ${CMAKE_CURRENT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  target_include_directories(druse_${folder} PUBLIC ${view})
  target_link_libraries(druse_${folder} PUBLIC druse_options ${previous_layer} PRIVATE ${arg_LIBRARIES})
  if(previous_layer)
    target_precompile_headers(druse_${folder} REUSE_FROM druse_headers)
  endif()
  set(previous_layer druse_${folder} PARENT_SCOPE)
endfunction()

# The heavy outside headers, parsed once.
file(CONFIGURE OUTPUT headers.cpp CONTENT "")
add_library(druse_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
target_link_libraries(druse_headers PRIVATE druse_options)
target_precompile_headers(druse_headers PRIVATE
  <Eigen/Core> <Eigen/Geometry> <Eigen/LU> <algorithm> <filesystem> <fmt/format.h> <functional> <map>
  <nlohmann/json.hpp> <optional> <span>)
