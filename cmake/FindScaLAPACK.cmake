# Sets ScaLAPACK_FOUND and ScaLAPACK_LIBRARY. Debian's own CMake package names a file that it does not install.

set(names scalapack)
# Debian builds one for each of its MPIs, and each works only with its own.
if(MPI_CXX_INCLUDE_DIRS MATCHES "^/usr/(lib|include)/[^;]*/(openmpi|mpich)")
  list(PREPEND names scalapack-${CMAKE_MATCH_2})
endif()
find_library(ScaLAPACK_LIBRARY NAMES ${names})

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(ScaLAPACK REQUIRED_VARS ScaLAPACK_LIBRARY)
