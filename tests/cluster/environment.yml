# What the tests on real services take from conda-forge. ASE's package has real outputs of VASP.
channels: [conda-forge, nodefaults]
dependencies:
  - mongodb=8
  - python=3.13
  - ase
  - pymongo
  - pytest
