include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

function(install_generated what file destination)
  set(output ${PROJECT_BINARY_DIR}/generated/${file})
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:batchtime_cli> -DWHAT=${what} -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/generate.cmake
    DEPENDS batchtime_cli
    VERBATIM)
  add_custom_target(generate_${what} DEPENDS ${output})
  add_dependencies(program generate_${what})
  install(FILES ${output} DESTINATION ${destination} COMPONENT program)
endfunction()

# All that is installed, without the tests.
add_custom_target(program ALL)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
install_generated(man batchtime.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_generated(bash batchtime ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install_generated(zsh _batchtime ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/batchtime)
set_target_properties(batchtime_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS batchtime_cli COMPONENT program)
install(TARGETS batchtime EXPORT batchtime-targets)
install(PROGRAMS scripts/parse.sh scripts/batchtime-slurm TYPE BIN COMPONENT program)
install(DIRECTORY include/batchtime TYPE INCLUDE)
install(DIRECTORY docs/ TYPE DOC COMPONENT program)
install(EXPORT batchtime-targets NAMESPACE batchtime:: DESTINATION ${package_dir})
write_basic_package_version_file(batchtime-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/batchtime-config.cmake cmake/dependencies.cmake
              ${PROJECT_BINARY_DIR}/batchtime-config-version.cmake DESTINATION ${package_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The batchtime maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pkg-config, libarchive-dev, libfmt-dev, libre2-dev, \
libisal-dev, libsimdjson-dev, libsqlite3-dev, libtomlplusplus-dev, libzstd-dev")
include(CPack)
