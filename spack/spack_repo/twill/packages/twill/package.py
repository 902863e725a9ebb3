# SPDX-License-Identifier: BSD-3-Clause

import os
from pathlib import Path
from typing import List

from spack.package import (
    Executable,
    SkipTest,
    conflicts,
    depends_on,
    extends,
    license,
    requires,
    test_part,
    variant,
    version,
    working_dir,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

CHECKOUT = Path(__file__).resolve().parent.joinpath("../../../../..").resolve()

# Spack clears the environment of a test, and in a container it runs as root. Other MPIs ignore Open MPI's settings.
TEST_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


class Twill(CMakePackage, CudaPackage, ROCmPackage):
    """Distributed dense and structured solvers, each written once with Kokkos over a thin MPI layer."""

    # The checkout that holds this recipe.
    git = f"file://{CHECKOUT}"

    test_requires_compiler = True

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("openmp", default=True, description="Use OpenMP threads; with a GPU, for the work on the host")
    variant("sycl", default=False, description="Use the SYCL backend, as for Intel GPUs")
    for device in ("+cuda", "+rocm", "+sycl"):
        variant("gpu_aware_mpi", default=False, when=device, description="Hand device memory straight to MPI")
    variant("shared", default=True, description="Build a shared library")
    variant("program", default=True, description="Build twill, twill-sweep and twill-report")
    variant("peers", default=True, when="+program", description="Let the study time ScaLAPACK and vendor libraries")
    variant("hypre", default=False, when="+peers", description="Let the study time hypre's multigrid")
    variant("fftw", default=False, when="+peers", description="Let the study time FFTW's sine transform")
    variant("c", default=True, description="Build the C interface")
    variant("fortran", default=True, when="+c", description="Build the Fortran module")
    variant("scalapack", default=True, description="Build libtwill_scalapack, the drop-in for ScaLAPACK")
    variant("python", default=False, description="Build the Python package pytwill")

    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.21:", type="build")
    depends_on("mpi@3:")
    depends_on("blas")
    depends_on("lapack")
    for provider in ("openblas", "intel-oneapi-mkl", "amdblis", "amdlibflame"):
        conflicts(f"^{provider}+ilp64", msg="Twill calls BLAS and LAPACK with 32-bit integers")

    depends_on("kokkos@3.4:5")
    for shared in ("+shared", "+c", "+scalapack", "+python"):
        depends_on("kokkos+pic", when=shared)
    depends_on("kokkos-kernels@3.4:5 +blas")
    # Twill runs on Kokkos's default execution space, so the backends must match both ways.
    for backend in ("+openmp", "~openmp", "+cuda", "~cuda", "+rocm", "~rocm", "+sycl", "~sycl"):
        depends_on(f"kokkos{backend}", when=backend)
    for devices in ("+cuda+rocm", "+cuda+sycl", "+rocm+sycl"):
        conflicts(devices, msg="One build serves one GPU backend")
    depends_on("kokkos-kernels+openmp", when="+openmp")
    depends_on("kokkos+wrapper", when="+cuda")
    depends_on("kokkos-kernels+cublas", when="+cuda")
    for architecture in CudaPackage.cuda_arch_values:
        gpu = f"+cuda cuda_arch={architecture}"
        depends_on(f"kokkos {gpu}", when=gpu)
        depends_on(f"kokkos-kernels {gpu}", when=gpu)
    requires("^kokkos+cuda_lambda", when="+cuda ^kokkos@:4")
    conflicts("cuda_arch=none", when="+cuda", msg="Kokkos needs an architecture, such as cuda_arch=90")
    # MPI cannot share the memory that this option allocates.
    requires("^kokkos~alloc_async", when="+gpu_aware_mpi +cuda ^kokkos@4.2:")

    depends_on("kokkos-kernels@3.6: +rocblas", when="+rocm")
    for architecture in ROCmPackage.amdgpu_targets:
        gpu = f"+rocm amdgpu_target={architecture}"
        depends_on(f"kokkos {gpu}", when=gpu)
    conflicts("amdgpu_target=none", when="+rocm", msg="Kokkos needs an architecture, such as amdgpu_target=gfx90a")

    depends_on("kokkos@4.6: %oneapi", when="+sycl")
    depends_on("kokkos-kernels %oneapi", when="+sycl")
    requires("%oneapi", when="+sycl", msg="SYCL needs Intel's oneAPI compiler")

    # OpenBLAS's own threads would fight Kokkos's, and without any a rank's multiplies use one core.
    depends_on("openblas threads=openmp", when="+openmp ^[virtuals=blas] openblas")
    for device in ("+cuda", "+rocm"):
        for mpi in ("openmpi", "mpich"):
            depends_on(f"{mpi}{device}", when=f"+gpu_aware_mpi {device} ^[virtuals=mpi] {mpi}")
    depends_on("mpich+level_zero", when="+gpu_aware_mpi +sycl ^[virtuals=mpi] mpich")
    conflicts("^[virtuals=mpi] openmpi", when="+gpu_aware_mpi +sycl", msg="Spack's Open MPI has no Level Zero support")

    depends_on("cli11@2.1:", type="build", when="+program")
    depends_on("nlohmann-json@3.9:", type="build", when="+program")
    depends_on("boost@1.71:", type="build", when="+program")
    depends_on("python@3.10:", type="run", when="+program")
    depends_on("py-pandas@1.5:", type="run", when="+program")
    depends_on("py-matplotlib@3.6:", type="run", when="+program")
    depends_on("scalapack", when="+peers")
    depends_on("hypre@2.26: +mpi ~cuda ~rocm ~sycl", when="+hypre")
    depends_on("fftw@3.3: +openmp", when="+fftw")
    depends_on("scalapack", when="+scalapack")
    # The drop-in finds the routines behind it when the program runs.
    requires("^netlib-scalapack+shared", when="+scalapack ^[virtuals=scalapack] netlib-scalapack")
    extends("python", when="+python")
    depends_on("python@3.10:", type=("build", "link", "run"), when="+python")
    depends_on("py-nanobind@2.10:", type="build", when="+python")
    for package in ("py-numpy@1.24:", "py-scipy@1.10:", "py-scikit-learn@1.6:", "py-mpi4py@3.1:"):
        depends_on(package, type="run", when="+python")
    depends_on("googletest@1.12: +gmock", type="test")

    def compiler_for_kokkos(self) -> List[str]:
        if self.spec.satisfies("+cuda"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["kokkos"].prefix.bin.nvcc_wrapper)]
        if self.spec.satisfies("+rocm"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc)]
        return []

    def cmake_args(self) -> List[str]:
        spec = self.spec
        backends = {"+cuda": "CUDA", "+rocm": "HIP", "+sycl": "SYCL", "+openmp": "OPENMP"}
        backend = next((name for chosen, name in backends.items() if spec.satisfies(chosen)), "")
        arguments = [
            *self.compiler_for_kokkos(),
            self.define("Kokkos_ROOT", spec["kokkos"].prefix),
            self.define("KokkosKernels_ROOT", spec["kokkos-kernels"].prefix),
            self.define("MPI_CXX_COMPILER", spec["mpi"].mpicxx),
            self.define("TWILL_LAPACK_LIBRARIES", (spec["lapack"].libs + spec["blas"].libs).joined(";")),
            self.define("TWILL_REQUIRE_BACKEND", backend),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("TWILL_BUILD_PROGRAM", "program"),
            self.define("TWILL_WITH_PEERS", spec.satisfies("+peers")),
            self.define_from_variant("TWILL_BUILD_C_INTERFACE", "c"),
            self.define("TWILL_BUILD_FORTRAN_MODULE", spec.satisfies("+fortran")),
            self.define_from_variant("TWILL_BUILD_SCALAPACK", "scalapack"),
            self.define("TWILL_GPU_AWARE_MPI", spec.satisfies("+gpu_aware_mpi")),
            self.define("TWILL_BUILD_TESTS", self.run_tests),
            # Spack has no package for it, so one that CMake found would be a dependency that Spack does not know.
            self.define("CMAKE_DISABLE_FIND_PACKAGE_HMAT", True),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_Hypre", not spec.satisfies("+hypre")),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_Fftw", not spec.satisfies("+fftw")),
        ]
        if spec.satisfies("+peers") or spec.satisfies("+scalapack"):
            arguments.append(self.define("ScaLAPACK_LIBRARY", spec["scalapack"].libs.joined(";")))
        if spec.satisfies("+python"):
            arguments += [
                self.define("TWILL_BUILD_PYTHON", True),
                self.define("Python_EXECUTABLE", spec["python"].command.path),
                self.define("TWILL_PYTHON_INSTALL_DIR", spec["python"].package.platlib),
            ]
        return arguments

    def test_python(self) -> None:
        """import pytwill, and solve with it"""
        if not self.spec.satisfies("+python"):
            raise SkipTest("the package was built without +python")
        output = self.spec["python"].command("-c", "import pytwill; print(pytwill.solve([[4]], [1]))", output=str)
        assert "[0.25]" in output, output

    def test_example(self) -> None:
        """build an example against the install, and run it on one and two ranks"""
        spec = self.spec
        cmake = Executable(spec["cmake"].prefix.bin.cmake)
        with working_dir("example", create=True):
            cmake(
                *("-S", self.prefix.share.doc.twill.examples, "-B", "."),
                self.define("twill_ROOT", self.prefix),
                self.define("MPI_CXX_COMPILER", spec["mpi"].mpicxx),
                *self.compiler_for_kokkos(),
            )
            cmake("--build", ".", "--target", "example_multiply")
            launchers = {"alone": [], "two_ranks": [spec["mpi"].prefix.bin.mpiexec, "-n", "2"]}
            for name, launcher in launchers.items():
                # An MPI that only a batch system starts has no mpiexec.
                if launcher and not os.access(launcher[0], os.X_OK):
                    continue
                with test_part(self, f"test_example_{name}", purpose="multiply, and check an entry"):
                    program, *arguments = *launcher, str(Path.cwd() / "example_multiply")
                    output = Executable(program)(*arguments, output=str, extra_env=TEST_ENVIRONMENT)
                    # The sum of i(i + 1) below 1000.
                    assert "c(0, 1) = 333333000.0" in output, output
