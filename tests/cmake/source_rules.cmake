# The rules of docs/architecture.md that a CPU build cannot break at run time, checked on the text under ROOT.

cmake_minimum_required(VERSION 3.21)

# forbid(advice PATTERN regex IN folder... EXCEPT regex)
function(forbid advice)
  cmake_parse_arguments(PARSE_ARGV 1 rule "" "PATTERN;EXCEPT" "IN")
  foreach(folder ${rule_IN})
    file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${folder}/*.?pp)
    if(NOT files)
      message(FATAL_ERROR "${ROOT}/${folder} has no source to check")
    endif()
    list(FILTER files EXCLUDE REGEX "^(${rule_EXCEPT})$")
    foreach(file ${files})
      file(READ ${ROOT}/${file} source)
      if(source MATCHES "${rule_PATTERN}")
        message(SEND_ERROR "${file} has '${CMAKE_MATCH_0}': ${advice}")
      endif()
    endforeach()
  endforeach()
endfunction()

set(library core comm algorithms bindings)

forbid("only core/backends/ may name a vendor's macros or runtime"
  PATTERN "KOKKOS(KERNELS)?_(ENABLE|ARCH)_|__(CUDA|HIP|SYCL|NVCC)|(^|[^a-z_])((cuda|hip)[A-Z]|sycl::)|Kokkos::(Experimental::)?(Cuda|HIP|SYCL)"
  IN ${library} formats cli EXCEPT "core/backends/.*|core/detail/kokkos_versions.hpp")

forbid("only comm/detail/gpu_aware_mpi.cpp asks MPI about devices"
  PATTERN "MPIX_" IN ${library} formats cli perf EXCEPT "comm/detail/gpu_aware_mpi.cpp")

forbid("take the execution space, policies and waits from core/detail/policies.hpp, which knows whether Kokkos runs"
  PATTERN "ExecutionSpace *(\\(\\)|{})|\n *(const )?[A-Za-z:]*ExecutionSpace [a-z_]+;|Kokkos::fence|[.]fence\\(|Kokkos::(MDRange|Range|Team)Policy"
  IN ${library} formats cli EXCEPT "core/backends/.*|core/detail/policies.hpp|core/launch.hpp")

forbid("copy through core/detail/memory.hpp"
  PATTERN "Kokkos::(deep_copy|create_mirror)" IN ${library} formats cli EXCEPT "core/detail/memory.cpp")

forbid("loop with for_each_index, which splits a range that is too long for one launch"
  PATTERN "parallel_for\\([^;{]*(indices_below|RangePolicy)" IN ${library} formats cli perf EXCEPT "core/detail/policies.hpp")

forbid("reduce over teams with sum_over_tiles, which is safe under SYCL"
  PATTERN "parallel_reduce\\([^;{]*team_per_tile" IN ${library} formats cli perf EXCEPT "core/tile.hpp")

forbid("a solver asks core/machine.hpp for properties, and launches through the portable layer"
  PATTERN "on_gpu|gpu_shaped|imitates_gpu|TWILL_DETAIL_|vendor::|team_per_tile|[^a-zA-Z]Team[ &]|(Team|ThreadVector)[A-Za-z]*Range|Kokkos::parallel_for"
  IN algorithms EXCEPT "")

set(solvers dense eigen hierarchical kernel kronecker krylov regression stencil)
foreach(solver ${solvers})
  forbid("no solver includes another's detail/: move what both need to algorithms/data/"
    PATTERN "algorithms/${solver}/detail/" IN algorithms EXCEPT "algorithms/${solver}/.*")
  forbid("includes point one way" PATTERN "algorithms/${solver}/" IN core comm algorithms/data EXCEPT "")
endforeach()

forbid("the tutorial has public names alone" PATTERN "detail|DETAIL" IN examples/tutorial EXCEPT "")

# SYCL names a kernel by its functor's type, in which every file's anonymous namespace is spelt alike. Two functors of one
# name then link without a word, and one runs on the other's data.
foreach(folder ${library} formats perf cli tests)
  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${folder}/*.cpp)
  foreach(file ${files})
    file(READ ${ROOT}/${file} source)
    string(REGEX MATCHALL "\n(struct|class) [A-Za-z0-9_]+ (final )?[:{]" definitions "${source}")
    foreach(definition ${definitions})
      string(REGEX REPLACE "\n[a-z]+ ([A-Za-z0-9_]+) .*" "\\1" name "${definition}")
      if(DEFINED file_of_${name} AND NOT file_of_${name} STREQUAL file)
        message(SEND_ERROR "${file}: ${file_of_${name}} also defines a type ${name}, and SYCL would confuse their kernels")
      endif()
      set(file_of_${name} ${file})
    endforeach()
  endforeach()
endforeach()
