find_package(GTest 1.12 REQUIRED CONFIG)
include(Launch.cmake)

add_library(twill_test_main OBJECT support/main.cpp)
twill_compile_options(twill_test_main)
target_link_libraries(twill_test_main PUBLIC twill::twill GTest::gmock)

# twill_add_tests(name RANKS count... SOURCES file... [LIBRARIES target...]): one CTest test per rank count.
function(twill_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "RANKS;SOURCES;LIBRARIES")
  list(GET test_RANKS 0 fewest)
  if(fewest GREATER TWILL_TEST_MOST_RANKS)
    return()
  endif()
  add_executable(${name}_tests ${test_SOURCES})
  twill_compile_options(${name}_tests)
  # Optimizing test code costs more time than it saves.
  target_compile_options(${name}_tests PRIVATE $<$<CONFIG:Release>:-O1>)
  target_link_libraries(${name}_tests PRIVATE twill_test_main ${test_LIBRARIES})
  foreach(ranks ${test_RANKS})
    twill_add_mpi_test(${name}.${ranks} ${ranks} ${name}_tests)
  endforeach()
endfunction()

set(usual_ranks 1 2 3 4 6 9)
set(eigen_ranks ${usual_ranks} 5 8)
set(every_rank_count ${eigen_ranks} 7)
set(kernel_ranks 1 2 3 4 5 6)
set(program_ranks 1 3 4)
set(multigrid_ranks 1 2 3 4 5 6 7 8)
if(TWILL_SANITIZE)
  # Each run is ten times slower.
  set(usual_ranks 1 2 4 6)
  set(eigen_ranks ${usual_ranks})
  set(every_rank_count ${usual_ranks})
  set(kernel_ranks 1 4)
  set(multigrid_ranks 1 6)
  set(program_ranks 1 4)
elseif(TWILL_DETAIL_DEVICE_BACKEND)
  set(program_ranks 1 2 4)
endif()
twill_add_tests(core RANKS 1
  SOURCES core/arithmetic_test.cpp core/block_cyclic_test.cpp core/device_gemm_test.cpp core/launch_test.cpp
          core/local_algebra_test.cpp core/memory_test.cpp core/pack_math_test.cpp core/pack_test.cpp
          core/small_factors_test.cpp core/tile_test.cpp)
twill_add_tests(comm RANKS ${usual_ranks}
  SOURCES comm/broadcast_test.cpp comm/checks_test.cpp comm/collectives_test.cpp comm/device_test.cpp comm/grid_test.cpp
          comm/print_test.cpp)

# It starts and ends Kokkos itself.
add_executable(lifetime_tests comm/lifetime_test.cpp)
twill_compile_options(lifetime_tests)
target_link_libraries(lifetime_tests PRIVATE twill::twill GTest::gmock_main)
twill_add_mpi_test(lifetime.2 2 lifetime_tests)
add_test(NAME source-rules COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/source_rules.cmake)
add_test(NAME lapack-integers COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_SOURCE_DIR}/cmake/lapack_integers
  -B lapack_integers -G${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
set_tests_properties(lapack-integers PROPERTIES PASS_REGULAR_EXPRESSION "takes 64-bit integers"
  FAIL_REGULAR_EXPRESSION "libmock_int[.]a")
add_test(NAME backend-choice COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/backend_choice.cmake)

twill_add_tests(dense RANKS ${usual_ranks}
  SOURCES dense/gemm_cases_test.cpp dense/gemm_random_test.cpp dense/gemm_resources_test.cpp dense/matrix_test.cpp
          dense/redistribute_test.cpp)
twill_add_tests(triangles RANKS ${eigen_ranks}
  SOURCES dense/cholesky_test.cpp dense/hermitian_test.cpp dense/triangular_test.cpp LIBRARIES ${TWILL_LAPACK})
twill_add_tests(scaling RANKS 32 SOURCES dense/scaling_test.cpp)
twill_add_tests(eigen RANKS ${eigen_ranks}
  SOURCES eigen/errors_test.cpp eigen/generalized_test.cpp eigen/hermitian_test.cpp eigen/options_test.cpp
          eigen/resources_test.cpp eigen/spectra_test.cpp LIBRARIES ${TWILL_LAPACK})
twill_add_tests(eigen_scaling RANKS 16 SOURCES eigen/scaling_test.cpp)
twill_add_tests(krylov RANKS ${usual_ranks}
  SOURCES krylov/divergence_test.cpp krylov/field_test.cpp krylov/guest_test.cpp krylov/solvers_test.cpp krylov/vector_test.cpp)
twill_add_tests(kronecker RANKS ${every_rank_count}
  SOURCES kronecker/cases_test.cpp kronecker/random_test.cpp kronecker/resources_test.cpp kronecker/sum_solver_test.cpp)
twill_add_tests(stencil RANKS ${every_rank_count}
  SOURCES comm/halo_test.cpp krylov/halo_operator_test.cpp stencil/helmholtz_test.cpp stencil/jacobi_test.cpp stencil/threading_test.cpp)
twill_add_tests(multigrid RANKS ${multigrid_ranks} SOURCES stencil/elliptic_test.cpp stencil/multigrid_test.cpp)
twill_add_tests(kernel RANKS ${kernel_ranks}
  SOURCES kernel/awkward_points_test.cpp kernel/building_blocks_test.cpp kernel/cpu_costs.cpp
          kernel/hierarchical_solve_test.cpp kernel/hierarchical_test.cpp
          kernel/matrix_test.cpp kernel/nested_test.cpp kernel/quadrature_test.cpp kernel/regression_test.cpp
          kernel/solver_test.cpp)
target_compile_definitions(kernel_tests PRIVATE TWILL_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
twill_add_tests(regression RANKS ${program_ranks} SOURCES regression/likelihood_test.cpp regression/process_test.cpp)
target_compile_definitions(regression_tests PRIVATE TWILL_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
if(NOT TWILL_SANITIZE)
  twill_add_tests(kernel_balance RANKS 8 SOURCES kernel/balance_test.cpp)
  twill_add_tests(kernel_scaling RANKS 16 SOURCES kernel/scaling_test.cpp)
endif()
if(TWILL_GPU_SHAPE)
  twill_add_mpi_test(stencil.gpu-aware.3 3 stencil_tests TWILL_GPU_AWARE_MPI=1)
  twill_add_mpi_test(kronecker.gpu-aware.3 3 kronecker_tests TWILL_GPU_AWARE_MPI=1)
  twill_add_mpi_test(comm.gpu-aware.3 3 comm_tests TWILL_GPU_AWARE_MPI=1)
  twill_add_mpi_test(dense.gpu-aware.4 4 dense_tests TWILL_GPU_AWARE_MPI=1)
endif()

add_subdirectory(bindings)

if(TWILL_BUILD_PROGRAM)
  twill_add_tests(formats RANKS ${usual_ranks} LIBRARIES twill_formats
    SOURCES formats/feature_table_test.cpp formats/matrix_market_test.cpp formats/npy_test.cpp
            formats/random_tables_test.cpp formats/table_test.cpp formats/writer_test.cpp)
  twill_add_tests(perf RANKS 1 2 LIBRARIES twill_perf SOURCES perf/study_test.cpp)
  twill_add_tests(machine RANKS 1 2 LIBRARIES twill_perf
    SOURCES machine/counts_test.cpp machine/description_test.cpp machine/profile_test.cpp machine/tuning_test.cpp)
  target_compile_definitions(machine_tests PRIVATE TWILL_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
  if(TWILL_GPU_SHAPE)
    twill_add_mpi_test(machine.gpu-aware.3 3 machine_tests TWILL_GPU_AWARE_MPI=1 GTEST_FILTER=Profile.*)
  endif()
  if(ScaLAPACK_FOUND AND TWILL_WITH_PEERS)
    twill_add_tests(blacs RANKS ${usual_ranks} LIBRARIES twill_perf SOURCES perf/blacs_test.cpp)
  endif()
  add_subdirectory(cli)
  if(NOT TWILL_SANITIZE)
    add_subdirectory(tools)
  endif()
endif()

twill_launcher(launcher 2)
set(consumer_options -G${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                     -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER})
if(TWILL_BACKEND STREQUAL "OPENMP" AND NOT TWILL_GPU_SHAPE)
  list(APPEND consumer_options -DEACH_HEADER_ALONE=ON)
endif()
# A sanitized library serves only a sanitized program.
if(NOT TWILL_SANITIZE)
  set(languages -DWITH_C=${TWILL_HAS_C} -DWITH_FORTRAN=$<TARGET_EXISTS:fortran_test> -DWITH_SCALAPACK=${TWILL_HAS_SCALAPACK})
endif()
add_test(NAME install COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCPACK=${CMAKE_CPACK_COMMAND} "-DLAUNCHER=${launcher}"
  "-DOPTIONS=${consumer_options}" ${languages} -DWITH_PROGRAM=${TWILL_BUILD_PROGRAM} -DWITH_STUDY=$<NOT:$<BOOL:${TWILL_SANITIZE}>> -P ${CMAKE_CURRENT_SOURCE_DIR}/install/consume.cmake)
twill_test_uses_ranks(install 2)
