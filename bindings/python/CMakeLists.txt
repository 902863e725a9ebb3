find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_folder
  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_folder})

# nanobind's own sources were not written to be joined.
set(joins_files ${CMAKE_UNITY_BUILD})
set(CMAKE_UNITY_BUILD OFF)
nanobind_add_module(twill_python NOMINSIZE NB_DOMAIN pytwill NB_SUPPRESS_WARNINGS
  arrays.cpp dense.cpp helmholtz.cpp module.cpp operators.cpp regression.cpp runtime.cpp)
set(CMAKE_UNITY_BUILD ${joins_files})
twill_compile_options(twill_python)
target_link_libraries(twill_python PRIVATE twill::twill)
# A static Twill and Kokkos in it must not meet those of another extension.
target_link_options(twill_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(twill_python PROPERTIES OUTPUT_NAME _core UNITY_BUILD "${joins_files}" INSTALL_RPATH_USE_LINK_PATH ON)
if(BUILD_SHARED_LIBS)
  set_property(TARGET twill_python APPEND PROPERTY INSTALL_RPATH ${CMAKE_INSTALL_FULL_LIBDIR})
endif()

set(TWILL_PYTHON_INSTALL_DIR lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages
  CACHE STRING "Where the package pytwill goes, below the prefix")
set(package ${TWILL_PYTHON_INSTALL_DIR}/pytwill)
install(TARGETS twill_python DESTINATION ${package} COMPONENT python)
install(DIRECTORY pytwill/ DESTINATION ${package} COMPONENT python PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/perf/tools/twill_report/ DESTINATION ${package}/report COMPONENT python
  PATTERN __pycache__ EXCLUDE)
