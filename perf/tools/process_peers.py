#!/usr/bin/env python3
"""Times `twill fit` beside SciPy, scikit-learn and GPBoost on the public data sets, and prints a Markdown table.

It needs `pip install gpboost scikit-learn`. Every contender gets the cores that this process may use.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gpboost
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

Table = NDArray[np.float64]
NEIGHBOURS = 30


@dataclass(frozen=True)
class Row:
    work: str
    seconds: float
    peer_seconds: float
    remark: str

    def __str__(self) -> str:
        ratio = self.peer_seconds / self.seconds
        return f"| {self.work} | {self.seconds:.3g} s | {self.peer_seconds:.3g} s | {ratio:.2f} | {self.remark} |"


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def fit(program: Path, table: Table, options: str) -> Any:
    """The JSON of a fit to the last column."""
    # Until then, the idle threads of a peer's BLAS would spin on the cores.
    time.sleep(0.3)
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "table.npy"), table)
        command = [str(program.resolve()), "fit", "table.npy", "--target", str(table.shape[1]), "-o", "model", "--json"]
        return json.loads(subprocess.check_output(command + options.split(), cwd=folder))


def standardized(table: Table) -> Table:
    result: Table = (table - table.mean(axis=0)) / table.std(axis=0)
    return result


def solve_by_scipy(table: Table, kernel: str, ridge: float) -> None:
    """In place wherever SciPy allows it."""
    points = table[:, :-1]
    matrix = cdist(points, points, "sqeuclidean" if kernel == "gaussian" else "euclidean")
    matrix *= -0.5 if kernel == "gaussian" else -1
    np.exp(matrix, out=matrix)
    matrix.flat[:: len(table) + 1] += ridge
    cho_solve(cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False), table[:, -1], check_finite=False)


def beside_scipy(program: Path, name: str, table: Table, kernel: str, ridge: float) -> Row:
    options = f"--kernel {kernel} --length-scale 1 --ridge {ridge}"
    turns = [
        (fit(program, table, options), timed(lambda: solve_by_scipy(table, kernel, ridge)))
        for _ in range(7 if len(table) <= 2000 else 3)
    ]
    return Row(
        f"SciPy: {len(table):,} rows of {name}, `{kernel}`, ridge {ridge:g}",
        statistics.median(answer["seconds"] for answer, _ in turns),
        statistics.median(seconds for _, seconds in turns),
        f"by `{turns[0][0]['method']}`",
    )


def scipy_rows(program: Path, data: Path) -> Iterator[Row]:
    for name in ("protein", "power-plant"):
        whole = np.loadtxt(data / f"{name}.txt")
        for count in (2000, 6000):
            for kernel, ridge in (("matern12", 0.1), ("gaussian", 1e-4)):
                yield beside_scipy(program, name, standardized(whole[:count]), kernel, ridge)


def scikit_learn_rows(program: Path, data: Path) -> Iterator[Row]:
    # Twill would count a copied row once, and the likelihoods would not compare.
    table = standardized(np.unique(np.loadtxt(data / "power-plant.txt")[:2000], axis=0))
    ours = fit(program, table, "--kernel matern32 --anisotropy axes --trend zero")
    peer = GaussianProcessRegressor(kernels.ConstantKernel() * kernels.Matern([1.0] * 4) + kernels.WhiteKernel(0.1))
    seconds = timed(lambda: peer.fit(table[:, :-1], table[:, -1]))
    remark = f"log likelihoods {ours['log_likelihood']:.2f} and {peer.log_marginal_likelihood_value_:.2f}"
    yield Row(f"scikit-learn: estimating on {len(table):,} rows of power-plant", ours["seconds"], seconds, remark)


def gpboost_rows(program: Path, data: Path) -> Iterator[Row]:
    whole = np.loadtxt(data / "modis-temperatures.csv", delimiter=",", skiprows=1)
    table = whole[whole[:, 3] == 1, :3]
    table -= table.mean(axis=0)
    # Copies, since GPBoost stops far from the maximum when it is given strided views.
    points, values = table[:, :2].copy(), table[:, 2].copy()
    terms = np.column_stack([np.ones(len(table)), points])
    ours = fit(program, table, f"--kernel matern12 --trend linear --likelihood-neighbours {NEIGHBOURS}")
    found = ours["parameters"]
    start = time.perf_counter()
    peer = gpboost.GPModel(gp_coords=points, cov_function="exponential", gp_approx="vecchia", num_neighbors=NEIGHBOURS)
    peer.fit(y=values, X=terms)
    seconds = time.perf_counter() - start

    # Vecchia's likelihood depends on the order of the points, so each program judges both estimates in its own.
    noise, variance, length = np.ravel(peer.get_cov_pars())
    residuals = values - terms @ np.ravel(peer.get_coef())
    by_peer = [
        -peer.neg_log_likelihood(cov_pars=np.array(parameters), y=residuals)
        for parameters in (
            [found["variance"] * found["ridge"], found["variance"], found["length_scales"][0]],
            [noise, variance, length],
        )
    ]
    theirs = fit(program, table, f"--kernel matern12 --trend linear --length-scale {length} --ridge {noise / variance}")
    remark = (
        f"log likelihoods {ours['log_likelihood']:.2f} and {theirs['log_likelihood']:.2f} in Twill's order, "
        f"{by_peer[0]:.2f} and {by_peer[1]:.2f} in GPBoost's"
    )
    yield Row("GPBoost: estimating on MODIS", ours["estimation"]["seconds"], seconds, remark)


def main() -> None:
    peers = {"scipy": scipy_rows, "scikit-learn": scikit_learn_rows, "gpboost": gpboost_rows}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="such as build/openmp/bin/twill")
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("--only", choices=peers)
    arguments = parser.parse_args()
    print("| Peer and work | Twill | Peer | Speed over it | |\n| --- | --- | --- | --- | --- |")
    for name in [arguments.only] if arguments.only else peers:
        for row in peers[name](arguments.program, arguments.data):
            print(row, flush=True)


if __name__ == "__main__":
    main()
