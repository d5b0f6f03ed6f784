# Druse with a GPU back end, on a Debian-like image that has the vendor's toolkit. See docs/gpu.md.
ARG toolkit=nvidia/cuda:13.0.0-devel-ubuntu24.04
FROM ${toolkit}
ARG DRUSE_GPU=CUDA
COPY cmake /opt/druse/cmake
COPY scripts /opt/druse/scripts
COPY src /opt/druse/src
COPY bench /opt/druse/bench
COPY druse CMakeLists.txt CMakePresets.json /opt/druse/
RUN /opt/druse/druse --version && apt-get install -y --no-install-recommends gromacs-data
WORKDIR /data
ENTRYPOINT ["/opt/druse/build/druse"]
