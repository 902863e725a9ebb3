# A project of its own, against an installed Twill.
cmake_minimum_required(VERSION 3.21)
project(twill_c_example LANGUAGES C)

find_package(twill 0.1 REQUIRED COMPONENTS c)
add_executable(poisson poisson.c)
target_link_libraries(poisson PRIVATE twill::c m)
