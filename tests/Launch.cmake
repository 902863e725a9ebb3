# How tests start MPI programs: on this host, on more ranks than it has cores, and as root if need be.

set(TWILL_TEST_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=^openib,ofi,uct,usnic,tcp OMPI_MCA_oob_tcp_if_include=lo
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMP_WAIT_POLICY=passive OMP_PROC_BIND=false
  # The tests know their sizes, and not the user's tuned ones.
  TWILL_MACHINE=
  # MPI keeps memory until the process ends.
  ASAN_OPTIONS=detect_leaks=0)

# Each rank on a device holds a context of several hundred MB there, and all of a test's may share one.
if(TWILL_DETAIL_DEVICE_BACKEND)
  set(most_ranks 4)
else()
  set(most_ranks 32)
endif()
set(TWILL_TEST_MOST_RANKS ${most_ranks} CACHE STRING "Leave out the tests on more ranks than this")

# twill_launcher(variable ranks): the command that precedes a program.
function(twill_launcher variable ranks)
  set(${variable} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS} PARENT_SCOPE)
endfunction()

# twill_test_uses_ranks(test ranks [NAME=value...])
function(twill_test_uses_ranks test ranks)
  # Several threads per rank are slow when ranks outnumber cores, so only small runs have them.
  set(threads 1)
  if(TWILL_GPU_SHAPE AND ranks LESS_EQUAL 2)
    set(threads 3)
  elseif(ranks LESS_EQUAL 2)
    set(threads 2)
  endif()
  # Under gpu-shape, the runs of a suite cut their work for each width of warp.
  set(lanes 32)
  if(ranks EQUAL 1)
    set(lanes 64)
  elseif(ranks EQUAL 4)
    set(lanes 16)
  endif()
  set_property(TEST ${test} PROPERTY ENVIRONMENT
    ${TWILL_TEST_ENVIRONMENT} OMP_NUM_THREADS=${threads} TWILL_GPU_SHAPE_LANES=${lanes} ${ARGN})
  set_tests_properties(${test} PROPERTIES PROCESSORS ${ranks} TIMEOUT 900)
endfunction()

# twill_add_mpi_test(test ranks target [NAME=value...])
function(twill_add_mpi_test test ranks target)
  if(ranks GREATER TWILL_TEST_MOST_RANKS)
    return()
  endif()
  twill_launcher(launcher ${ranks})
  add_test(NAME ${test} COMMAND ${launcher} $<TARGET_FILE:${target}> ${MPIEXEC_POSTFLAGS})
  twill_test_uses_ranks(${test} ${ranks} ${ARGN})
endfunction()
