find_package(CLI11 2.1 REQUIRED CONFIG)
find_package(nlohmann_json 3.9 REQUIRED CONFIG)

# Apart from the rest, so that CLI11 is compiled once, and never as device code.
add_library(twill_arguments OBJECT arguments.cpp)
twill_host_only(twill_arguments)
target_link_libraries(twill_arguments PRIVATE CLI11::CLI11)

add_executable(twill_program
  console.cpp eig.cpp fit.cpp helmholtz.cpp helmholtz_multigrid.cpp info.cpp kron.cpp kron_grid.cpp main.cpp model_summary.cpp multiply.cpp
  predict.cpp solve.cpp study.cpp)
twill_compile_options(twill_program)
target_link_libraries(twill_program PRIVATE twill_arguments twill_perf nlohmann_json::nlohmann_json)
set_target_properties(twill_program PROPERTIES OUTPUT_NAME twill RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
