find_package(CLI11 2.1 REQUIRED CONFIG)

# Apart from the rest, so that CLI11 is never compiled as device code.
add_library(twill_command_line OBJECT command_line.cpp)
twill_host_only(twill_command_line)
target_link_libraries(twill_command_line PRIVATE CLI11::CLI11)

# What runs any cases. It is installed, and needs nothing but the library.
add_library(twill_study STATIC ceilings.cpp counts.cpp csv.cpp race.cpp report.cpp setup.cpp study.cpp study_main.cpp
  $<TARGET_OBJECTS:twill_command_line> $<TARGET_OBJECTS:twill_text>)
add_library(twill::study ALIAS twill_study)
twill_compile_options(twill_study)
target_compile_definitions(twill_study PRIVATE TWILL_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_libraries(twill_study PUBLIC twill::twill)
set_target_properties(twill_study PROPERTIES EXPORT_NAME study)
set_target_properties(twill_study twill_command_line PROPERTIES POSITION_INDEPENDENT_CODE ON)

# Twill's own cases, their peers, and the search for a machine's sizes.
add_library(twill_perf STATIC
  cases/all_cases.cpp
  cases/eig_grid.cpp
  cases/eig_peers.cpp
  cases/eigen_contenders.cpp
  cases/halo.cpp
  cases/helmholtz_jacobi.cpp
  cases/helmholtz_peers.cpp
  cases/helmholtz_solve.cpp
  cases/helmholtz_styles.cpp
  cases/hierarchical_products.cpp
  cases/hierarchical_solves.cpp
  cases/kernel_products.cpp
  cases/kernel_solves.cpp
  cases/kernel_tables.cpp
  cases/kron_grids.cpp
  cases/kron_peers.cpp
  cases/kron_ranks.cpp
  cases/multiply_broadcast.cpp
  cases/multiply_panel.cpp
  cases/multiply_square.cpp
  cases/multiply_tall.cpp
  cases/nested_products.cpp
  cases/portable_nbody.cpp
  cases/portable_stencil.cpp
  cases/portable_triad.cpp
  cases/processes.cpp
  cases/triangles.cpp
  eigen_input.cpp
  elliptic_input.cpp
  jacobi_input.cpp
  kernel_input.cpp
  kronecker_input.cpp
  peers/cuda_triangles.cpp
  peers/cusolver_eigen.cpp
  peers/dense_cholesky.cpp
  peers/elpa.cpp
  peers/fftw.cpp
  peers/gaussian_loop.cpp
  peers/gemm_per_factor.cpp
  peers/hmat_oss.cpp
  peers/hypre.cpp
  peers/lapack_eigen.cpp
  peers/lapack_triangles.cpp
  peers/plain_halo.cpp
  peers/plain_kernel_loop.cpp
  peers/plain_sweep.cpp
  peers/scalapack_eigen.cpp
  peers/scalapack_gemm.cpp
  peers/scalapack_triangles.cpp
  peers/vendor_blas.cpp
  peers/vendor_gemm.cpp
  peers/vendor_gemv.cpp
  peers/whole_node.cpp
  product_input.cpp
  triangle_input.cpp
  tuning/device_costs.cpp
  tuning/search.cpp
  tuning/trials.cpp
  tuning/tuner.cpp)
twill_compile_options(twill_perf)
# Apart from the rest, since its hook for the loader is no device code.
add_library(twill_openmp_cores OBJECT peers/openmp_cores.cpp)
twill_host_only(twill_openmp_cores)
target_link_libraries(twill_perf PRIVATE twill_openmp_cores)
target_link_libraries(twill_perf PUBLIC twill_study twill_formats)

set_property(SOURCE peers/gaussian_loop.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT TWILL_DETAIL_DEVICE_BACKEND)
  set_property(SOURCE peers/gaussian_loop.cpp PROPERTY COMPILE_OPTIONS -ffast-math)
endif()

if(TARGET twill_scalapack AND TWILL_BUILD_TESTS AND NOT TWILL_SANITIZE)
  # A program that knows nothing of Twill or Kokkos, as the drop-in's hosts do.
  add_executable(drop_in_benchmark drop_in/benchmark.cpp)
  twill_host_only(drop_in_benchmark)
  target_link_libraries(drop_in_benchmark PRIVATE CLI11::CLI11 ${ScaLAPACK_LIBRARY} MPI::MPI_CXX ${CMAKE_DL_LIBS})
  add_dependencies(drop_in_benchmark twill_scalapack)
  set_target_properties(drop_in_benchmark PROPERTIES OUTPUT_NAME drop-in-benchmark
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin BUILD_RPATH ${PROJECT_BINARY_DIR}/lib)
endif()

if(TWILL_WITH_PEERS AND TWILL_ELPA_ROOT)
  add_subdirectory(peers/elpa)
else()
  # The study runs whichever it finds beside the program.
  file(REMOVE ${PROJECT_BINARY_DIR}/bin/twill-elpa)
endif()

if(NOT TWILL_WITH_PEERS)
  return()
endif()

# Kokkos Kernels' own BLAS comes first, so that Twill and its peers use the same one.
if(TARGET Kokkos::BLAS)
  set(host_blas Kokkos::BLAS)
else()
  find_package(BLAS QUIET)
  set(host_blas $<TARGET_NAME_IF_EXISTS:BLAS::BLAS>)
endif()

if(TWILL_BACKEND STREQUAL "CUDA")
  find_package(CUDAToolkit QUIET)
  if(TARGET CUDA::cublas)
    target_compile_definitions(twill_perf PRIVATE TWILL_PEER_CUBLAS)
    target_link_libraries(twill_perf PRIVATE CUDA::cublas)
  endif()
  if(TARGET CUDA::cusolver)
    # If this toolkit lacks it, CMake may find another's, whose header this nvcc cannot read.
    set(CMAKE_REQUIRED_LIBRARIES CUDA::cusolver)
    check_cxx_source_compiles("#include <cusolverDn.h>\nint main() {}" TWILL_CUSOLVER_COMPILES)
    unset(CMAKE_REQUIRED_LIBRARIES)
  endif()
  if(TWILL_CUSOLVER_COMPILES)
    target_compile_definitions(twill_perf PRIVATE TWILL_PEER_CUSOLVER)
    target_link_libraries(twill_perf PRIVATE CUDA::cusolver)
  endif()
elseif(NOT TWILL_DETAIL_DEVICE_BACKEND AND (TARGET Kokkos::BLAS OR TARGET BLAS::BLAS))
  # These peers take the backend's memory, which the host's BLAS could not read on a device.
  target_compile_definitions(twill_perf PRIVATE TWILL_PEER_BLAS)
  target_link_libraries(twill_perf PRIVATE ${host_blas})
endif()

target_compile_definitions(twill_perf PRIVATE TWILL_PEER_LAPACK)
target_link_libraries(twill_perf PRIVATE ${TWILL_LAPACK} ${host_blas})

find_package(HMAT 1.8 QUIET CONFIG)
if(HMAT_FOUND)
  target_compile_definitions(twill_perf PRIVATE TWILL_PEER_HMAT)
  target_link_libraries(twill_perf PRIVATE HMAT::hmat)
endif()

find_package(Hypre QUIET)
if(Hypre_FOUND)
  target_compile_definitions(twill_perf PRIVATE TWILL_PEER_HYPRE)
  target_include_directories(twill_perf SYSTEM PRIVATE ${Hypre_INCLUDE_DIR})
  target_link_libraries(twill_perf PRIVATE ${Hypre_LIBRARY})
endif()

find_package(Fftw QUIET)
if(Fftw_FOUND)
  target_compile_definitions(twill_perf PRIVATE TWILL_PEER_FFTW)
  target_include_directories(twill_perf SYSTEM PRIVATE ${Fftw_INCLUDE_DIR})
  target_link_libraries(twill_perf PRIVATE ${Fftw_OPENMP_LIBRARY} ${Fftw_LIBRARY})
endif()

if(ScaLAPACK_FOUND)
  target_sources(twill_perf PRIVATE peers/pblas_panel.cpp)
  target_compile_definitions(twill_perf PUBLIC TWILL_PEER_SCALAPACK)
  target_link_libraries(twill_perf PUBLIC ${ScaLAPACK_LIBRARY} ${host_blas} PRIVATE ${CMAKE_DL_LIBS})
endif()

add_executable(call-timer EXCLUDE_FROM_ALL call_timer.cpp)
twill_compile_options(call-timer)
target_link_libraries(call-timer PRIVATE twill::twill)
set_target_properties(call-timer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
