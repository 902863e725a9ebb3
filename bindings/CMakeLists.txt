add_library(twill_staging OBJECT detail/staging.cpp)
twill_compile_options(twill_staging)
target_link_libraries(twill_staging PRIVATE twill::twill)
set_target_properties(twill_staging PROPERTIES POSITION_INDEPENDENT_CODE ON)

# twill_add_guest_library(name source...): a shared library for programs that are not C++. It shows only what the
# folder's exports.map lists, so a static Twill and Kokkos in it never meet the program's own.
function(twill_add_guest_library name)
  set(target twill_${name})
  add_library(${target} SHARED ${ARGN} $<TARGET_OBJECTS:twill_staging>)
  add_library(twill::${name} ALIAS ${target})
  twill_compile_options(${target})
  target_link_libraries(${target} PRIVATE twill::twill)
  # It must stay loaded, since MPI_Finalize calls it.
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  install(TARGETS ${target})
endfunction()

# twill_install_pc_file(name description compile_flags libraries)
function(twill_install_pc_file name description compile_flags libraries)
  file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/twill.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

if(TWILL_HAS_C)
  add_subdirectory(c)
endif()
if(TWILL_HAS_SCALAPACK)
  add_subdirectory(scalapack)
endif()
