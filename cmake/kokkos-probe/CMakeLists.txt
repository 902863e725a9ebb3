# Configures only if the user has the Kokkos libraries that Twill's build would find. ./run asks before it builds its own.
cmake_minimum_required(VERSION 3.21)
project(kokkos_probe LANGUAGES CXX)
include(../KokkosLibraries.cmake)
