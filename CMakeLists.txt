cmake_minimum_required(VERSION 3.22)
project(batchtime VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Says where the time of an ML or HPC run went")

option(BATCHTIME_TESTS "Build the tests" ON)
option(BATCHTIME_UNITY "Compile each layer as one file" ON)
option(BATCHTIME_WERROR "Treat warnings as errors" OFF)
option(BATCHTIME_FUZZ "Build the libFuzzer targets (Clang)" OFF)
set(BATCHTIME_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(cmake/dependencies.cmake)
include(cmake/static_libraries.cmake)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(mimalloc REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    -fno-semantic-interposition $<$<BOOL:${BATCHTIME_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # With optimisation, GCC 12 gives these for sound uses of std::string, std::optional and Boost's
  # small_vector (GCC bugs 105329, 80635 and 107852). The sanitizers check the real thing.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-stringop-overread)
  # It joins neighbouring words into vectors. Loading one that was just stored word by word stalls
  # the processor, and much of a line's way is such copies.
  add_compile_options(-fno-tree-slp-vectorize)
endif()
if(BATCHTIME_SANITIZE)
  add_compile_options(-fsanitize=${BATCHTIME_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${BATCHTIME_SANITIZE})
endif()
if(BATCHTIME_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

add_subdirectory(src)
include(cmake/install.cmake)
add_subdirectory(packaging)
if(BATCHTIME_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
