find_package(nlohmann_json 3.9 REQUIRED CONFIG)

# Not an MPI program itself: it starts the launcher.
add_executable(cli_tests
  eig_test.cpp examples_test.cpp fit_test.cpp helmholtz_test.cpp info_test.cpp kron_test.cpp limits_test.cpp
  multiply_test.cpp nanotube_test.cpp process_test.cpp solve_test.cpp study_test.cpp)
twill_host_only(cli_tests)
target_link_libraries(cli_tests PRIVATE GTest::gmock_main nlohmann_json::nlohmann_json)
add_dependencies(cli_tests twill_program
  example_collocation example_density_matrix example_diffusion example_fourier example_heat example_kanban
  example_molecules example_quadrature example_quantum_circuit example_self_consistent)

# twill_add_cli_test(test ranks filter)
function(twill_add_cli_test test ranks filter)
  if(ranks GREATER TWILL_TEST_MOST_RANKS)
    return()
  endif()
  set(launcher "")
  if(ranks GREATER 1)
    twill_launcher(launcher ${ranks})
    list(JOIN launcher " " launcher)
  endif()
  add_test(NAME ${test} COMMAND cli_tests --gtest_filter=${filter})
  twill_test_uses_ranks(${test} ${ranks} TWILL_RANKS=${ranks} "TWILL_LAUNCHER=${launcher}"
    TWILL_PROGRAM=$<TARGET_FILE:twill_program> TWILL_EXAMPLES=$<TARGET_FILE_DIR:example_density_matrix>
    TWILL_TEST_FOLDER=${PROJECT_SOURCE_DIR}/tests)
  if(test MATCHES "^public-")
    set_tests_properties(${test} PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
  endif()
endfunction()

foreach(ranks ${program_ranks})
  # Under the sanitizers each launch takes seconds, and the tests of bad input make dozens.
  set(left_out "")
  if(TWILL_SANITIZE AND ranks GREATER 1)
    set(left_out :*Bad*:*NamesTheCause*)
  endif()
  twill_add_cli_test(cli.${ranks} ${ranks} -Public*:LargeExample.*${left_out})
endforeach()
if(NOT TWILL_GPU_SHAPE)
  twill_add_cli_test(large-example.2 2 LargeExample.*)
  twill_add_cli_test(public-regression.2 2 PublicRegression.*)
endif()
# Apart from the rest, so that CTest shows the skip.
if(TWILL_TEST_MOST_RANKS LESS 4)
  twill_add_cli_test(public-data.2 2 PublicData.*)
endif()
twill_add_cli_test(public-data.4 4 PublicData.*)
