import unittest

from occupancy import Kernel, demangled, fault_of, functor_in, kernels_in, line_for, occupancy

LOG = """
ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function '_Z5firstv' for 'sm_90'
ptxas info    : Function properties for _Z5firstv
    48 bytes stack frame, 20 bytes spill stores, 24 bytes spill loads
ptxas info    : Used 128 registers, used 1 barriers, 48 bytes cumulative stack size, 1024 bytes smem
ptxas info    : Function properties for _Z6calledv
    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
ptxas info    : Compiling entry function '_Z6secondv' for 'sm_80'
ptxas info    : Function properties for _Z6secondv
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 12 registers, 400 bytes cmem[0]
"""


def kernel(registers, architecture=90):
    return Kernel("", architecture, registers, 0, 0, 0)


class Occupancy(unittest.TestCase):
    def test_reads_ptxas(self):
        wanted = {Kernel("_Z5firstv", 90, 128, 48, 20, 1024), Kernel("_Z6secondv", 80, 12, 0, 0, 0)}
        self.assertEqual(kernels_in(LOG + LOG), wanted)

    def test_registers_limit_it(self):
        # A warp takes 1280 registers, so each of four files holds 12 warps: 12 blocks of 4 warps, or 4 of 10.
        self.assertEqual(occupancy(kernel(37, 70), 128, 0), 0.75)
        self.assertEqual(occupancy(kernel(37, 70), 320, 0), 0.625)
        self.assertEqual([occupancy(kernel(r), 256, 0) for r in (32, 64, 128, 129)], [1, 0.5, 0.25, 0.125])

    def test_shared_memory_and_blocks_limit_it(self):
        self.assertEqual(occupancy(kernel(32), 256, 40 * 1024), 5 * 8 / 64)
        self.assertEqual(occupancy(kernel(32), 32, 0), 0.5)

    def test_names_the_functor_and_takes_its_block_size(self):
        name = "void launch<Kokkos::Impl::ParallelFor<twill::detail::Sweep<double, 2>, Kokkos::TeamPolicy<Cuda> > >()"
        self.assertEqual(functor_in(name), "Sweep<double, 2>")
        self.assertEqual(line_for(kernel(72), name, 0).split()[5:7], ["256", "38%"])
        self.assertEqual(line_for(kernel(72), name.replace("Team", "Range"), 0).split()[5:7], ["128", "44%"])
        self.assertEqual(demangled(["_Z5firstv"]), ["first()"])

    def test_a_spill_is_a_fault_and_so_is_a_low_occupancy_where_memory_bounds(self):
        name = "void launch<Kokkos::Impl::ParallelFor<twill::detail::{}<double>, Kokkos::TeamPolicy<Cuda> > >()".format
        self.assertIsNone(fault_of(kernel(64), name("Sweep"), 0))
        self.assertIsNone(fault_of(kernel(96), name("FusedTiles"), 0))
        self.assertIn("Sweep<double> has an occupancy of 38%", fault_of(kernel(72), name("Sweep"), 0))
        self.assertIn("spills 8 bytes", fault_of(Kernel("", 90, 32, 8, 8, 0), name("FusedTiles"), 0))
