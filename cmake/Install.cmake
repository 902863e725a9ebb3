include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/twill)
set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/twill)

install(TARGETS twill EXPORT twill-targets)
install(EXPORT twill-targets NAMESPACE twill:: DESTINATION ${package_dir})
install(DIRECTORY core comm algorithms DESTINATION ${header_dir} FILES_MATCHING PATTERN "*.hpp")
install(FILES twill.hpp DESTINATION ${header_dir})
install(DIRECTORY ${PROJECT_BINARY_DIR}/generated/twill/ DESTINATION ${header_dir})
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY machines DESTINATION ${CMAKE_INSTALL_DATADIR}/twill)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

configure_package_config_file(cmake/twill-config.cmake.in twill-config.cmake INSTALL_DESTINATION ${package_dir})
configure_package_config_file(cmake/twill-bindings.cmake.in twill-bindings.cmake INSTALL_DESTINATION ${package_dir}
  PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(twill-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/twill-config.cmake ${PROJECT_BINARY_DIR}/twill-config-version.cmake
        ${PROJECT_BINARY_DIR}/twill-bindings.cmake DESTINATION ${package_dir})

set_target_properties(twill PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(TARGET twill_program)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET twill_program APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  set_target_properties(twill_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS twill_program)
  install(TARGETS twill_study EXPORT twill-targets)
  install(FILES perf/case.hpp perf/row.hpp perf/study.hpp perf/study_options.hpp perf/timing.hpp DESTINATION ${header_dir}/perf)

  file(RELATIVE_PATH bin_to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
  configure_file(perf/tools/twill-report.in twill-report @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/twill-report TYPE BIN)
  install(PROGRAMS perf/tools/sweep.py TYPE BIN RENAME twill-sweep)
  install(DIRECTORY perf/tools/twill_report DESTINATION ${CMAKE_INSTALL_DATADIR}/twill/python PATTERN __pycache__ EXCLUDE)
endif()
