# How tests start MPI programs: on this host, on more ranks than it has cores, and as root if need be.

set(TWILL_TEST_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=^openib,ofi,uct,usnic,tcp OMPI_MCA_oob_tcp_if_include=lo
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMP_WAIT_POLICY=passive OMP_PROC_BIND=false
  # MPI keeps memory until the process ends.
  ASAN_OPTIONS=detect_leaks=0)

# twill_add_mpi_test(name ranks target [argument...])
function(twill_add_mpi_test name ranks target)
  # Several threads per rank are slow when ranks outnumber cores, so only small runs have them.
  set(threads 1)
  if(TWILL_GPU_SHAPE AND ranks LESS_EQUAL 2)
    set(threads 3)
  elseif(ranks LESS_EQUAL 2)
    set(threads 2)
  endif()
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                                $<TARGET_FILE:${target}> ${MPIEXEC_POSTFLAGS} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${TWILL_TEST_ENVIRONMENT};OMP_NUM_THREADS=${threads}" PROCESSORS ${ranks} TIMEOUT 600)
endfunction()
