# The compiler and libraries from conda-forge, for machines where apt cannot be used. ./druse installs them by itself.
channels: [conda-forge, nodefaults]
dependencies:
  - gcc=14
  - gxx=14
  - cmake
  - ninja
  - pkg-config
  - cli11
  - eigen=3.4
  - fftw
  - fmt
  - gemmi
  - libboost-devel
  - libhwy
  - liblapacke
  - libmongoc
  - libsqlite
  - libxc-c=*=cpu*
  - nlohmann_json
  - openblas=*=pthreads*
  - pugixml
  - qhull
  - spglib
  - tomlplusplus
  - zstd
  - gtest
  - gmock
  - rapidcheck
