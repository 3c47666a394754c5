# The target `archive`: the program as it is built, with all that it loads. See make_archive.sh.
add_executable(launcher EXCLUDE_FROM_ALL launcher.cc)
target_link_options(launcher PRIVATE -static -s LINKER:--gc-sections)

# Their code is in the program, so their notices go with it.
set(header_libraries libcli11-dev libxxhash-dev libeigen3-dev)
add_custom_target(archive
  COMMAND ${CMAKE_COMMAND} -E rm -rf installed
  COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix installed --component program --strip
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make_archive.sh installed $<TARGET_FILE:launcher>
          ${PROJECT_BINARY_DIR}/batchtime-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}.tar.gz
          ${static_libraries} $<TARGET_PROPERTY:Boost::headers,INTERFACE_INCLUDE_DIRECTORIES>/boost/version.hpp
          ${header_libraries}
  VERBATIM)
add_dependencies(archive program launcher)
