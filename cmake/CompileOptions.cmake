# twill_compile_options(target): the flags for Twill's own code. None reaches an application, except the sanitizers' runtime.
# PackWidth.cmake has those that an application does get.

include(CheckCXXCompilerFlag)

set(TWILL_ARCHITECTURE_FLAGS "")
if(TWILL_NATIVE)
  # Compilers keep to 256-bit vectors on AVX-512 processors unless told otherwise.
  foreach(flag -march=native -mprefer-vector-width=512)
    string(MAKE_C_IDENTIFIER "TWILL_HAS${flag}" supported)
    check_cxx_compiler_flag(${flag} ${supported})
    if(${supported})
      list(APPEND TWILL_ARCHITECTURE_FLAGS ${flag})
    endif()
  endforeach()
endif()

function(twill_compile_options target)
  target_compile_options(${target} PRIVATE ${TWILL_ARCHITECTURE_FLAGS})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM")
    # Its default assumes that no value is NaN, and reorders sums. This model still fuses a * b + c.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -fp-model=precise -fno-math-errno)
  elseif(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    # Strict ISO mode would keep a * b + c from becoming one instruction, and errno would keep roots scalar.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -ffp-contract=fast -fno-math-errno)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_UNITY_BUILD)
    # GCC takes a joined source file for a header, whose anonymous types others might see.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
  if(TWILL_WARNINGS_AS_ERRORS AND TWILL_BACKEND STREQUAL "CUDA")
    # nvcc reads -Werror as its own option, which takes a value. CI gives it one through NVCC_APPEND_FLAGS.
    target_compile_options(${target} PRIVATE -Werror=all -Werror=extra -Werror=shadow)
  elseif(TWILL_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(TWILL_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
endfunction()

# twill_host_only(target): for code that needs neither Kokkos nor speed, and so compiles sooner without them.
function(twill_host_only target)
  twill_compile_options(${target})
  target_compile_features(${target} PRIVATE cxx_std_17)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
    target_compile_options(${target} PRIVATE --host-only)
  endif()
  target_include_directories(${target} PRIVATE ${TWILL_INCLUDE_DIR} ${PROJECT_BINARY_DIR}/generated)
endfunction()

# twill_fortran_options(target): the compiler is Fortran's linter.
function(twill_fortran_options target)
  if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE -std=f2018 -Wall -Wextra $<$<BOOL:${TWILL_WARNINGS_AS_ERRORS}>:-Werror>)
  endif()
endfunction()
