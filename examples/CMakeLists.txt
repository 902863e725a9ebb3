# Also a project of its own, against an installed Twill.
cmake_minimum_required(VERSION 3.21)
project(twill_examples LANGUAGES CXX)

if(NOT TARGET twill::twill)
  find_package(twill 0.1 REQUIRED)
endif()

foreach(example collocation diffusion fourier heat kanban multiply quadrature quantum_circuit self_consistent)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE twill::twill)
endforeach()

# These read files as the program does, with code that is not installed.
if(TARGET twill_formats)
  foreach(example density_matrix molecules)
    add_executable(example_${example} ${example}.cpp)
    target_link_libraries(example_${example} PRIVATE twill_formats)
  endforeach()
endif()

add_subdirectory(tutorial)
