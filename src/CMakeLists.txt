# Each layer includes only those before it; tests/cli/test_layers.py holds it to that.
set(layers base number sample input pattern query parser extract infer trace clock aggregate regression report render read options authoring api)

# One translation unit for each layer: the heavy headers compile once, and hot calls inline.
function(add_layer target layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cc)
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BATCHTIME_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

function(embed function header)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${function}.cc)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function} -DHEADER=${header}
            "-DFILES=${ARGN}" -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    VERBATIM)
  target_sources(batchtime PRIVATE ${output})
endfunction()

# What the sources need of the libraries, for the tests too.
add_library(batchtime_internals INTERFACE)
target_include_directories(batchtime_internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(batchtime_internals SYSTEM INTERFACE ${XXHASH_INCLUDE_DIR})
target_link_libraries(batchtime_internals INTERFACE Boost::headers CLI11::CLI11 fmt::fmt)

add_library(batchtime STATIC)
add_library(batchtime::batchtime ALIAS batchtime)
foreach(layer IN LISTS layers)
  add_layer(batchtime ${layer})
endforeach()
file(GLOB parsers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/parsers/*.toml)
file(GLOB shared_parts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/parsers/shared/*.toml)
embed(BuiltInParsers parser/embedded_files.h ${parsers})
embed(SharedParts parser/embedded_files.h ${shared_parts})
embed(PageAssets render/page_assets.h
      ${CMAKE_CURRENT_SOURCE_DIR}/render/page.css ${CMAKE_CURRENT_SOURCE_DIR}/render/page.js)
target_compile_features(batchtime PUBLIC cxx_std_20)
target_compile_definitions(batchtime PRIVATE BATCHTIME_VERSION="${PROJECT_VERSION}")
target_include_directories(batchtime PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:include>)
target_link_libraries(batchtime PRIVATE
  $<BUILD_INTERFACE:batchtime_internals> fmt::fmt simdjson::simdjson tomlplusplus::tomlplusplus
  LibArchive::LibArchive PkgConfig::ZSTD PkgConfig::ISAL PkgConfig::RE2 SQLite::SQLite3
  Threads::Threads $<BUILD_INTERFACE:Eigen3::Eigen>)

# The program has no include path to the layers: it can do only what any user of the library can.
add_executable(batchtime_cli)
add_layer(batchtime_cli cli)
target_link_libraries(batchtime_cli PRIVATE batchtime ${static_libraries} fmt::fmt)
target_link_options(batchtime_cli PRIVATE LINKER:--as-needed)
if(NOT BATCHTIME_SANITIZE)  # Sanitizers bring their own allocator.
  target_link_libraries(batchtime_cli PRIVATE mimalloc)
  target_compile_definitions(batchtime_cli PRIVATE BATCHTIME_MIMALLOC)
endif()
set_target_properties(batchtime_cli PROPERTIES OUTPUT_NAME batchtime
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
