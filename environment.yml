# What building and testing need, for machines without root. scripts/build.sh creates it in .env.
name: batchtime
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - python
  - cli11
  - eigen
  - fmt
  - gtest
  - isa-l
  - libarchive
  - libboost-devel
  - liblzma-devel
  - libsqlite
  - mimalloc
  - re2
  - simdjson
  - tomlplusplus
  - xxhash
  - zstd
