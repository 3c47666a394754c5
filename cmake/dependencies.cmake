# The libraries that the batchtime library links. A program that embeds it finds them the same way.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(LibArchive REQUIRED)
find_package(SQLite3 REQUIRED)
pkg_check_modules(ISAL REQUIRED QUIET IMPORTED_TARGET libisal)
pkg_check_modules(RE2 REQUIRED QUIET IMPORTED_TARGET re2)
pkg_check_modules(ZSTD REQUIRED QUIET IMPORTED_TARGET libzstd)
# Optional: conda-forge's build dies at start on a processor without AVX-512.
pkg_check_modules(VECTORSCAN QUIET IMPORTED_TARGET libhs)
