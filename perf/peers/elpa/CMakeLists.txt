# TWILL_ELPA_ROOT holds ELPA with an MPI of its own, so this program links nothing of Twill's.
find_path(TWILL_ELPA_INCLUDE elpa/elpa.h PATHS ${TWILL_ELPA_ROOT}/include/elpa NO_DEFAULT_PATH NO_CACHE REQUIRED)
find_library(TWILL_ELPA_LIBRARY elpa PATHS ${TWILL_ELPA_ROOT}/lib NO_DEFAULT_PATH NO_CACHE REQUIRED)
find_library(TWILL_ELPA_BLACS scalapack PATHS ${TWILL_ELPA_ROOT}/lib NO_DEFAULT_PATH NO_CACHE REQUIRED)
find_library(TWILL_ELPA_MPI mpi PATHS ${TWILL_ELPA_ROOT}/lib NO_DEFAULT_PATH NO_CACHE REQUIRED)

add_executable(twill_elpa_solve solve.cpp)
twill_host_only(twill_elpa_solve)
target_include_directories(twill_elpa_solve SYSTEM PRIVATE ${TWILL_ELPA_INCLUDE} ${TWILL_ELPA_ROOT}/include)
target_compile_definitions(twill_elpa_solve PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
target_link_libraries(twill_elpa_solve PRIVATE ${TWILL_ELPA_LIBRARY} ${TWILL_ELPA_BLACS} ${TWILL_ELPA_MPI})
set_target_properties(twill_elpa_solve PROPERTIES
  OUTPUT_NAME twill-elpa-solve RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin INSTALL_RPATH_USE_LINK_PATH ON)
configure_file(twill-elpa.in ${PROJECT_BINARY_DIR}/bin/twill-elpa @ONLY)
add_dependencies(twill_perf twill_elpa_solve)

install(TARGETS twill_elpa_solve)
install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/twill-elpa TYPE BIN)
