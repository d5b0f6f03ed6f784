# Enough of the toolkit to build with, for machines without it.
channels: [conda-forge, nodefaults]
dependencies: [cuda-version=13.0, cuda-nvcc-tools, cuda-nvcc-impl, cuda-cudart-dev, cuda-cudart-static, libcublas-dev, libcufft-dev, libcusolver-dev, libcusparse-dev]
