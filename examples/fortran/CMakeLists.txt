# A project of its own, against an installed Twill.
cmake_minimum_required(VERSION 3.21)
project(twill_fortran_example LANGUAGES Fortran)

find_package(MPI REQUIRED COMPONENTS Fortran)
find_package(twill 0.1 REQUIRED COMPONENTS fortran)
add_executable(particle_in_a_box particle_in_a_box.f90)
target_link_libraries(particle_in_a_box PRIVATE twill::fortran MPI::MPI_Fortran)
