"""Runs an MPI program with the drop-in in front of ScaLAPACK."""

import os
import re
import subprocess


def log_of(output):
    """For each routine: the calls that were taken, those that were passed on, and their seconds."""
    lines = re.findall(r"twill: (\w+) (\d+) taken, (\d+) passed on, ([\d.]+) s", output)
    return {name: (int(taken), int(passed_on), float(seconds)) for name, taken, passed_on, seconds in lines}


def run_preloaded(library, mode, ranks, command, folder):
    """Returns what it printed, and how many calls of each routine Twill took."""
    settings = [f"LD_PRELOAD={library.resolve()}", f"TWILL_SCALAPACK={mode}", "TWILL_SCALAPACK_LOG=1"]
    ended = subprocess.run(
        ["mpirun", "-n", str(ranks), "env", *settings, *command],
        cwd=folder,
        env={**os.environ, "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=900,
    )
    output = ended.stdout + ended.stderr
    if ended.returncode != 0:
        raise SystemExit(f"{output[-6000:]}\n{command[0]} ended with {ended.returncode}")
    return output, {name: line[0] for name, line in log_of(output).items()}
