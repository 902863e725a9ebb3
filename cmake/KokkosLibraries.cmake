# Finds Kokkos and Kokkos Kernels. Sets TWILL_KOKKOS_TARGETS, and TWILL_BACKEND to CUDA, OPENMP or OTHER.

# An enclosing project may have built them already.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
  if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "Twill needs Kokkos 3.4 or later, and found ${Kokkos_VERSION} in ${Kokkos_DIR}")
  endif()
endif()

# Kokkos Kernels 3 resets the Kokkos_ENABLE_ variables, so read them first.
if(Kokkos_ENABLE_CUDA OR "CUDA" IN_LIST Kokkos_DEVICES)
  set(TWILL_BACKEND CUDA)
elseif(Kokkos_ENABLE_OPENMP OR "OPENMP" IN_LIST Kokkos_DEVICES)
  set(TWILL_BACKEND OPENMP)
else()
  set(TWILL_BACKEND OTHER)
endif()
if(TWILL_REQUIRE_BACKEND AND NOT TWILL_REQUIRE_BACKEND STREQUAL TWILL_BACKEND)
  message(FATAL_ERROR "This build needs a Kokkos whose default backend is ${TWILL_REQUIRE_BACKEND}, but the one in "
                      "${Kokkos_DIR} has: ${Kokkos_DEVICES}. Point Kokkos_ROOT and KokkosKernels_ROOT to another.")
endif()

if(NOT TARGET Kokkos::kokkoskernels AND NOT TARGET KokkosKernels::all_libs)
  find_package(KokkosKernels REQUIRED)
endif()
if(TARGET Kokkos::kokkoskernels)
  set(TWILL_KOKKOS_TARGETS Kokkos::kokkos Kokkos::kokkoskernels)
else()
  # Its name when it is built as part of Trilinos.
  set(TWILL_KOKKOS_TARGETS Kokkos::kokkos KokkosKernels::all_libs)
endif()
