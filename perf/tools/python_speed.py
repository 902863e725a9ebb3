#!/usr/bin/env python3
"""Times an installed pytwill beside the same calls from C++, NumPy and scikit-learn, and prints a Markdown table."""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn import gaussian_process
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

import pytwill

Work = Callable[[], float]


def timer(call: Callable[[], object], repeats: int = 1) -> Work:
    def work() -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        return (time.perf_counter() - start) / repeats

    return work


def in_turns(first: Work, second: Work, rounds: int = 7, pause: float = 0.3) -> tuple[float, float]:
    """The two medians. In a pause, the other library's idle threads stop spinning."""
    seconds = []
    for work in (first, second) * (rounds + 1):
        time.sleep(pause)
        seconds.append(work())
    return statistics.median(seconds[2::2]), statistics.median(seconds[3::2])


def show(title: str, ours: float, theirs: float, remark: str = "") -> None:
    def text(seconds: float) -> str:
        return (
            f"{seconds:.3g} s"
            if seconds >= 1
            else f"{seconds * 1e3:.3g} ms"
            if seconds >= 1e-3
            else f"{seconds * 1e6:.3g} µs"
        )

    print(f"| {title} | {text(ours)} | {text(theirs)} | {theirs / ours:.2f}{remark} |", flush=True)


def definite(order: int) -> np.typing.NDArray[np.float64]:
    """As in perf/call_timer.cpp."""
    places = np.arange(order)
    return np.asfortranarray(1 / (1 + np.abs(places[:, None] - places)))


def beside_cpp(call_timer: Path) -> None:
    calls: dict[str, Callable[..., object]] = {
        "matmul": lambda a: pytwill.matmul(a, a),
        "cholesky": pytwill.cholesky,
        "eigh": pytwill.eigh,
    }
    with subprocess.Popen([call_timer], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as cpp:

        def from_cpp(request: str) -> float:
            assert cpp.stdin is not None and cpp.stdout is not None
            cpp.stdin.write(request + "\n")
            return float(cpp.stdout.readline())

        for order, repeats in ((4, 2000), (2000, 1)):
            a = definite(order)
            for name, call in calls.items():
                ours = timer(partial(call, a), repeats)
                show(
                    f"C++: `{name}`, n = {order}",
                    *in_turns(ours, partial(from_cpp, f"{name} {order} {repeats}"), pause=0.05),
                )


def beside_numpy() -> None:
    a = np.random.default_rng(0).standard_normal((2000, 2000))
    a += a.T
    ours, theirs = timer(lambda: pytwill.eigh(a)), timer(lambda: np.linalg.eigh(a))
    show("NumPy: `eigh`, n = 2000", *in_turns(ours, theirs, 5))
    show("The same, with no pause between the libraries", *in_turns(ours, theirs, 5, pause=0))


def beside_scikit_learn(data: Path) -> None:
    table = np.loadtxt(data / "power-plant.txt")
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    training, test = table[:5000], table[5000:]

    def fitted(model: pytwill.GaussianProcessRegressor) -> tuple[float, float]:
        seconds = timer(lambda: model.fit(training[:, :-1], training[:, -1]))()
        return seconds, float(np.sqrt(np.mean((model.predict(test[:, :-1]) - test[:, -1]) ** 2)))

    ours, our_error = fitted(pytwill.GaussianProcessRegressor("matern32"))
    theirs, their_error = fitted(
        gaussian_process.GaussianProcessRegressor(ConstantKernel() * Matern() + WhiteKernel(0.1))
    )
    show(
        "scikit-learn: a Gaussian process on 5,000 points",
        ours,
        theirs,
        f"; test errors {our_error:.4f} and {their_error:.4f}",
    )


def importing(module: str) -> Work:
    return timer(lambda: subprocess.run([sys.executable, "-c", f"import {module}"], check=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("call_timer", type=Path, help="such as build/openmp/bin/call-timer")
    parser.add_argument("--data", type=Path, help="the folder of the public data sets, for scikit-learn")
    arguments = parser.parse_args()
    print("| Beside | pytwill | The other | Speed over it |\n| --- | --- | --- | --- |")
    show("NumPy: starting Python and importing", *in_turns(importing("pytwill"), importing("numpy"), pause=0))
    beside_cpp(arguments.call_timer)
    beside_numpy()
    if arguments.data:
        beside_scikit_learn(arguments.data)


if __name__ == "__main__":
    main()
