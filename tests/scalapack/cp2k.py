"""Runs CP2K on water with and without the drop-in, checks the energies, and prints the time in ScaLAPACK's routines."""

import argparse
import re
import statistics
import sys
import tempfile
from pathlib import Path

from preloaded import log_of, run_preloaded

INPUT = """\
&GLOBAL
  PROJECT water
  PRINT_LEVEL LOW
  RUN_TYPE ENERGY
  ! Otherwise CP2K calls ELPA.
  PREFERRED_DIAG_LIBRARY SL
&END
&FORCE_EVAL
  &DFT
    {method}
    &SCF
      MAX_SCF 40
      EPS_SCF 1e-6
    &END
  &END
  &SUBSYS
    &CELL
      ABC {edge:.2f} {edge:.2f} {edge:.2f}
    &END
    &COORD
      {atoms}
    &END
    {kinds}
  &END
&END
"""

DENSITY_FUNCTIONAL = """\
BASIS_SET_FILE_NAME GTH_BASIS_SETS
POTENTIAL_FILE_NAME GTH_POTENTIALS
&XC
  &XC_FUNCTIONAL PADE
  &END
&END
&MGRID
  CUTOFF 200
&END"""

KIND = "&KIND {}\nPOTENTIAL GTH-PADE-q{}\nBASIS_SET DZVP-GTH\n&END\n"

TIGHT_BINDING = """\
&POISSON
  &EWALD
    GMAX 25
    EWALD_TYPE SPME
  &END
&END
&QS
  METHOD DFTB
  &DFTB
    DO_EWALD .TRUE.
    SELF_CONSISTENT .TRUE.
    &PARAMETER
      PARAM_FILE_NAME scc_parameter
      PARAM_FILE_PATH DFTB/scc
    &END
  &END
&END"""


def water(side, method, kinds=""):
    """Molecules 3.1 Å apart on a cubic lattice, which point up and down in turns."""
    atoms = []
    for number in range(side**3):
        place = (number // side**2, number // side % side, number % side)
        x, y, z = (3.1 * index for index in place)
        rise = -0.586 if sum(place) % 2 else 0.586
        for element, across, up in (("O", 0, 0), ("H", 0.757, rise), ("H", -0.757, rise)):
            atoms.append(f"{element} {x + across:.3f} {y + up:.3f} {z:.3f}")
    return INPUT.format(method=method, edge=3.1 * side, atoms="\n".join(atoms), kinds=kinds)


def run(options, mode, text):
    """The energy, the seconds in the routines, and the calls that Twill took."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "water.inp").write_text(text)
        output, taken = run_preloaded(options.library, mode, 2, [options.cp2k.resolve(), "-i", "water.inp"], folder)
    energy = float(re.search(r"ENERGY\| Total FORCE_EVAL.*?(\S+)\n", output)[1])
    return energy, sum(line[2] for line in log_of(output).values()), taken


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("cp2k", type=Path)
    parser.add_argument("--repeat", type=int, default=1)
    options = parser.parse_args()
    inputs = {
        "water-8": water(2, DENSITY_FUNCTIONAL, KIND.format("O", 6) + KIND.format("H", 1)),
        "water-125": water(5, TIGHT_BINDING),
    }
    is_right = True
    for name, text in inputs.items():
        turns = [
            {mode: run(options, mode, text) for mode in ("never", "auto", "always")} for _ in range(options.repeat)
        ]
        for mode, (energy, _, taken) in turns[0].items():
            gap = abs(energy - turns[0]["never"][0])
            seconds = sorted(turn[mode][1] for turn in turns)
            print(
                f"{name} {mode}: {energy:.13f} Ha, {gap:.0e} from ScaLAPACK's; {sum(taken.values())} calls taken; "
                f"{statistics.median(seconds):.2f} s ({seconds[0]:.2f} to {seconds[-1]:.2f})"
            )
            took_its_share = {"never": not any(taken.values()), "auto": taken["pdsyevd"], "always": all(taken.values())}
            is_right = is_right and gap <= 1e-9 and bool(took_its_share[mode])
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
