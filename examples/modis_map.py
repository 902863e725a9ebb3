#!/usr/bin/env python3
"""Fills the gaps that clouds leave in a satellite's temperatures, and draws the map with its deviations.

The table has the columns lon, lat, temp and train, which is 0 under a cloud. It needs NumPy and matplotlib.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.float64]


def predicted(program: Path, table: Path) -> tuple[Column, Column]:
    """The means and the deviations under the clouds."""
    with tempfile.TemporaryDirectory() as folder:
        model, means, deviations = (Path(folder, name) for name in ("modis.model", "means.npy", "deviations.npy"))
        options = ["--target", "temp", "--kernel", "matern12", "--anisotropy", "full", "--trend", "linear"]
        subprocess.run([program, "fit", table, "--where", "train=1", "-o", model, *options], check=True)
        subprocess.run(
            [program, "predict", model, table, "--where", "train=0", "-o", means, "--deviation", deviations], check=True
        )
        return np.load(means), np.load(deviations)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="such as build/openmp/bin/twill")
    parser.add_argument("table", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()

    table = np.genfromtxt(arguments.table, delimiter=",", names=True)
    is_hidden = table["train"] == 0
    seen = np.where(is_hidden, np.nan, table["temp"])
    filled, deviations = seen.copy(), np.full(len(table), np.nan)
    filled[is_hidden], deviations[is_hidden] = predicted(arguments.program, arguments.table)

    longitudes, columns = np.unique(table["lon"], return_inverse=True)
    latitudes, rows = np.unique(table["lat"], return_inverse=True)
    figure, panels = plt.subplots(1, 3, figsize=(13, 3.4), sharey=True, layout="constrained")
    temperatures = ("inferno", np.nanmin(seen), np.nanmax(seen))
    maps = [
        ("Seen", seen, temperatures),
        ("With the gaps filled", filled, temperatures),
        ("Standard deviation in the gaps", deviations, ("viridis", 0, np.nanmax(deviations))),
    ]
    for panel, (title, values, (colours, least, most)) in zip(panels, maps, strict=True):
        image = np.full((len(latitudes), len(longitudes)), np.nan)
        image[rows, columns] = values
        mesh = panel.pcolormesh(longitudes, latitudes, image, cmap=colours, vmin=least, vmax=most)
        panel.set(title=title, xlabel="longitude")
        figure.colorbar(mesh, location="bottom", label="°C", aspect=40)
    panels[0].set_ylabel("latitude")
    figure.savefig(arguments.picture, dpi=80)


if __name__ == "__main__":
    main()
