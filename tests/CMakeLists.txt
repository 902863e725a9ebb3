find_package(GTest 1.12 REQUIRED CONFIG)
include(Launch.cmake)

add_library(twill_test_main OBJECT support/main.cpp)
twill_compile_options(twill_test_main)
target_link_libraries(twill_test_main PUBLIC twill::twill GTest::gmock)

# twill_add_tests(name RANKS count... SOURCES file... [LIBRARIES target...]): one CTest test per rank count.
function(twill_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "RANKS;SOURCES;LIBRARIES")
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
twill_add_tests(core RANKS 1 SOURCES core/arithmetic_test.cpp core/block_cyclic_test.cpp core/memory_test.cpp)
twill_add_tests(comm RANKS ${usual_ranks}
  SOURCES comm/broadcast_test.cpp comm/collectives_test.cpp comm/grid_test.cpp comm/print_test.cpp)
twill_add_tests(dense RANKS ${usual_ranks}
  SOURCES dense/gemm_cases_test.cpp dense/gemm_random_test.cpp dense/gemm_resources_test.cpp dense/matrix_test.cpp
          dense/redistribute_test.cpp)
twill_add_tests(scaling RANKS 32 SOURCES dense/scaling_test.cpp)
