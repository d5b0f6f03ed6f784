#pragma once

// How the host compiles the formulas that it shares with the GPU.
#define DRUSE_FORMULA __attribute__((always_inline)) inline
#define DRUSE_UNROLL _Pragma("GCC unroll 32")
