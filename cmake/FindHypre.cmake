# Sets Hypre_FOUND, Hypre_INCLUDE_DIR and Hypre_LIBRARY. Debian's build has no CMake package.

find_path(Hypre_INCLUDE_DIR HYPRE_struct_ls.h PATH_SUFFIXES hypre)
find_library(Hypre_LIBRARY HYPRE)

# Debian's works only with Debian's Open MPI.
set(Hypre_SUITS_MPI TRUE)
if(Hypre_LIBRARY MATCHES "^/usr/lib/[^/]*-linux-" AND NOT MPI_CXX_INCLUDE_DIRS MATCHES "^/usr/lib/[^;]*/openmpi")
  set(Hypre_SUITS_MPI FALSE)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Hypre REQUIRED_VARS Hypre_LIBRARY Hypre_INCLUDE_DIR Hypre_SUITS_MPI)
