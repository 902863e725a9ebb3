# Sets Fftw_FOUND, Fftw_INCLUDE_DIR, Fftw_LIBRARY and Fftw_OPENMP_LIBRARY. Debian's build has no CMake package.

find_path(Fftw_INCLUDE_DIR fftw3.h)
find_library(Fftw_LIBRARY fftw3)
find_library(Fftw_OPENMP_LIBRARY fftw3_omp)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Fftw REQUIRED_VARS Fftw_LIBRARY Fftw_OPENMP_LIBRARY Fftw_INCLUDE_DIR)
