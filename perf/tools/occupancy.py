#!/usr/bin/env python3
"""Lists each CUDA kernel's registers, spills and static shared memory, and the occupancy that follows.

It reads what `nvcc -Xptxas -v` printed during a build, and needs no GPU.
"""

import argparse
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

WARP = 32
# As team_per_tile in core/detail/policies.hpp launches them.
TEAM_THREADS = 256
# A multiprocessor has four files of registers, and deals them to warps in units.
REGISTER_FILES, REGISTERS_PER_FILE, REGISTER_UNIT = 4, 16384, 256

# The kernels that memory does not bound, which may take more registers than half of a multiprocessor's warps could.
NOT_MEMORY_BOUND = (
    # Arithmetic bounds these.
    r"GemmTiles<.*, [48]>|FusedTiles|MultiplySmallMerges|FindRoots|SolveLocalSystem|TileKernel<complex<double>>"
    r"|MultiplyGroups"
    # These have a thread for each row or column of a matrix, which is too few to fill a device anyway.
    r"|RowTerms|NextReflector|SubstituteRows|ChaseTile|ApplySweepBlocks|GmresRotate|GmresSolveTriangles"
    # Each thread has kilobytes of its own, so only two teams run on a multiprocessor anyway.
    r"|SumVecchiaTerms"
    # A single team runs it.
    r"|TailCycle"
)


@dataclass(frozen=True)
class Multiprocessor:
    warps: int
    blocks: int
    shared_kib: int
    reserved_shared_bytes: int = 1024


MULTIPROCESSORS = {
    70: Multiprocessor(64, 32, 96, 0),
    75: Multiprocessor(32, 16, 64, 0),
    80: Multiprocessor(64, 32, 164),
    86: Multiprocessor(48, 16, 100),
    87: Multiprocessor(48, 16, 164),
    89: Multiprocessor(48, 24, 100),
    90: Multiprocessor(64, 32, 228),
    100: Multiprocessor(64, 32, 228),
    120: Multiprocessor(48, 24, 100),
}


@dataclass(frozen=True)
class Kernel:
    symbol: str
    architecture: int
    registers: int
    stack_bytes: int
    spilled_bytes: int
    shared_bytes: int


def rounded_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


def occupancy(kernel: Kernel, threads: int, scratch_bytes: int) -> float:
    """The share of a multiprocessor's warps that are resident."""
    machine = MULTIPROCESSORS[kernel.architecture]
    warps = threads // WARP
    registers = rounded_up(max(1, kernel.registers) * WARP, REGISTER_UNIT)
    shared = rounded_up(max(1, kernel.shared_bytes + scratch_bytes + machine.reserved_shared_bytes), 128)
    blocks = min(
        machine.blocks,
        machine.warps // warps,
        REGISTERS_PER_FILE // registers * REGISTER_FILES // warps,
        machine.shared_kib * 1024 // shared,
    )
    return blocks * warps / machine.warps


def kernels_in(log: str) -> set[Kernel]:
    def number(pattern: str, text: str) -> int:
        return int(found[1]) if (found := re.search(pattern, text)) else 0

    entry = r"Compiling entry function '(\S+)' for 'sm_(\d+)\w*'(.*?Used \d+ registers[^\n]*)"
    return {
        Kernel(
            symbol,
            int(architecture),
            number(r"Used (\d+) registers", report),
            number(r"(\d+) bytes stack frame", report),
            number(r"(\d+) bytes spill stores", report),
            number(r"(\d+) bytes smem", report),
        )
        for symbol, architecture, report in re.findall(entry, log, re.DOTALL)
    }


def demangled(symbols: list[str]) -> list[str]:
    command = ["c++filt", "--no-recurse-limit"]
    return subprocess.run(
        command, input="\n".join(symbols), capture_output=True, text=True, check=True
    ).stdout.splitlines()


def functor_in(name: str) -> str:
    """The first argument of Kokkos's launch, without namespaces."""
    launch = re.search(r"Parallel(?:For|Reduce|Scan\w*)<(.*)", name)
    if launch:
        depth = 0
        for end, character in enumerate(launch[1]):
            depth += (character in "<(") - (character in ">)")
            if character == "," and depth == 0:
                name = launch[1][:end]
                break
    return re.sub(r"(twill|detail|perf|Kokkos|Impl|\(anonymous namespace\))::| (?=>)", "", name)


def block_and_occupancy(kernel: Kernel, name: str, scratch_bytes: int) -> tuple[int, float]:
    if "TeamPolicy" in name:
        return TEAM_THREADS, occupancy(kernel, TEAM_THREADS, scratch_bytes)
    # Over a range, Kokkos takes the block size that the occupancy is best at.
    return max(((size, occupancy(kernel, size, 0)) for size in range(128, 1025, WARP)), key=lambda pair: pair[1])


def fault_of(kernel: Kernel, name: str, scratch_bytes: int) -> str | None:
    if kernel.spilled_bytes > 0:
        return f"{functor_in(name)} spills {kernel.spilled_bytes} bytes"
    share = block_and_occupancy(kernel, name, scratch_bytes)[1]
    if share < 0.5 and not re.search(NOT_MEMORY_BOUND, functor_in(name)):
        return f"{functor_in(name)} has an occupancy of {share:.0%}, and memory bounds it"
    return None


def line_for(kernel: Kernel, name: str, scratch_bytes: int) -> str:
    threads, share = block_and_occupancy(kernel, name, scratch_bytes)
    figures = (kernel.registers, kernel.stack_bytes, kernel.spilled_bytes, kernel.shared_bytes, threads)
    return f"{kernel.architecture:>3}" + "".join(f"{x:>10}" for x in figures) + f"{share:>10.0%}  {functor_in(name)}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="occupancy", description=__doc__)
    parser.add_argument("log", type=Path, help="the output of a build with -DTWILL_PRINT_KERNEL_RESOURCES=ON")
    parser.add_argument("--scratch", type=int, default=0, metavar="BYTES", help="of each team, known only at run time")
    parser.add_argument("--check", action="store_true", help="fail on a spill, or on a low occupancy that matters")
    arguments = parser.parse_args()
    try:
        found = kernels_in(arguments.log.read_text(errors="replace"))
    except OSError as error:
        parser.error(f"{arguments.log}: {error.strerror}")
    if not found:
        parser.error(f"{arguments.log}: has no output of -Xptxas -v")
    if unknown := {kernel.architecture for kernel in found} - MULTIPROCESSORS.keys():
        parser.error(f"the limits of sm_{min(unknown)} are not in MULTIPROCESSORS")

    kernels = sorted(found, key=lambda kernel: (-kernel.spilled_bytes, -kernel.registers, kernel.symbol))
    headings = ("registers", "stack", "spilled", "shared", "block", "occupancy")
    print(" sm" + "".join(f"{heading:>10}" for heading in headings) + "  kernel")
    named = list(zip(kernels, demangled([kernel.symbol for kernel in kernels]), strict=True))
    for kernel, name in named:
        print(line_for(kernel, name, arguments.scratch))
    print(f"{sum(kernel.spilled_bytes > 0 for kernel in kernels)} of {len(kernels)} kernels spill registers")
    faults = [
        fault for kernel, name in named if arguments.check and (fault := fault_of(kernel, name, arguments.scratch))
    ]
    for fault in faults:
        print(f"occupancy: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
