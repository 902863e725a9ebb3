# Before project(), in a build by pip: finds what is missing, and gets Kokkos as ./run does unless the user has one.

set(settings "")
foreach(name Kokkos_ROOT KokkosKernels_ROOT MPI_HOME MPI_ROOT MPI_CXX_COMPILER)
  if(${name})
    list(APPEND settings ${name}=${${name}})
  endif()
endforeach()
if(Kokkos_DIR AND NOT Kokkos_ROOT)
  list(APPEND settings Kokkos_ROOT=${Kokkos_DIR})
endif()
if(CMAKE_CXX_COMPILER)
  list(APPEND settings CXX=${CMAKE_CXX_COMPILER})
endif()
string(JOIN ":" prefixes ${CMAKE_PREFIX_PATH} $ENV{CMAKE_PREFIX_PATH})
# pip's own CMake and Ninja serve for Kokkos too.
get_filename_component(cmake_folder "${CMAKE_COMMAND}" DIRECTORY)
get_filename_component(ninja_folder "${CMAKE_MAKE_PROGRAM}" DIRECTORY)
string(JOIN ":" path "$ENV{PATH}" ${cmake_folder} ${ninja_folder})
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env ${settings} "CMAKE_PREFIX_PATH=${prefixes}"
          "PATH=${path}"
          bash ${CMAKE_CURRENT_SOURCE_DIR}/scripts/prepare-for-pip "${Python_INCLUDE_DIR}" ${TWILL_REQUIRE_BACKEND}
  OUTPUT_VARIABLE found ERROR_VARIABLE complaint RESULT_VARIABLE failed)
if(failed)
  # A line that starts with a blank is not wrapped.
  string(REPLACE "run: " " " complaint "${complaint}")
  message(FATAL_ERROR "${complaint}")
endif()
string(REGEX MATCHALL "[^\n]+" found "${found}")
foreach(setting ${found})
  string(REGEX MATCH "^([^=]+)=(.*)$" matched "${setting}")
  set(${CMAKE_MATCH_1} "${CMAKE_MATCH_2}" CACHE STRING "" FORCE)
endforeach()
