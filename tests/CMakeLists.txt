find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(batchtime_test_support STATIC fuzz/targets.cc unit/support.cc)
target_include_directories(batchtime_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(batchtime_test_support PUBLIC batchtime batchtime_internals)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.cc)
add_executable(unit_tests unit/engine.cc ${unit_tests})
target_link_libraries(unit_tests PRIVATE batchtime_test_support GTest::gtest_main SQLite::SQLite3)
target_compile_definitions(unit_tests PRIVATE BATCHTIME_ROOT="${PROJECT_SOURCE_DIR}")
set_target_properties(batchtime_test_support unit_tests PROPERTIES UNITY_BUILD ${BATCHTIME_UNITY}
                                                                   UNITY_BUILD_BATCH_SIZE 0)
# Optimising the tests themselves would take longer than running them.
target_compile_options(unit_tests PRIVATE -O0)
add_test(NAME unit COMMAND unit_tests --gtest_brief=1)
add_test(NAME parsers COMMAND batchtime_cli parsers test)

file(GLOB command_line_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(file IN LISTS command_line_tests)
  get_filename_component(module ${file} NAME_WE)
  string(REPLACE "test_" "" name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
                       "BATCHTIME=$<TARGET_FILE:batchtime_cli>;BATCHTIME_SANITIZE=${BATCHTIME_SANITIZE}")
endforeach()

# Without libFuzzer this is still compiled, so that it stays linted and sound.
if(BATCHTIME_FUZZ)
  add_executable(fuzzer fuzz/fuzzer.cc)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzzer OBJECT fuzz/fuzzer.cc)
endif()
target_link_libraries(fuzzer PRIVATE batchtime_test_support)

# The example of docs/library.md, and one that was written to the header of 0.1.1.
add_executable(slowest system/embedding/slowest.cc)
add_executable(embedding_example system/embedding/main.cc)
target_link_libraries(slowest PRIVATE batchtime::batchtime)
target_link_libraries(embedding_example PRIVATE batchtime::batchtime)
