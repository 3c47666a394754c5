# The library is static, so a program that links it links its dependencies too. Some of their
# find modules test with the C compiler.
enable_language(C)
include("${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/batchtime-targets.cmake")
