cmake_minimum_required(VERSION 3.21)
project(twill_relinked LANGUAGES C)

find_package(twill 0.1 REQUIRED COMPONENTS scalapack)
add_executable(relinked relinked.c)
target_link_libraries(relinked PRIVATE twill::scalapack m)
