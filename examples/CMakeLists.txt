# Also a project of its own, against an installed Twill.
cmake_minimum_required(VERSION 3.21)
project(twill_examples LANGUAGES CXX)

if(NOT TARGET twill::twill)
  find_package(twill 0.1 REQUIRED)
endif()

foreach(example fourier heat kanban multiply quantum_circuit)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE twill::twill)
endforeach()

# It reads files as the program does, with code that is not installed.
if(TARGET twill_formats)
  add_executable(example_density_matrix density_matrix.cpp)
  target_link_libraries(example_density_matrix PRIVATE twill_formats)
endif()
