#!/usr/bin/env python3
"""Fits a Gaussian process to 20,000 noisy points with a gap, and draws it with its 95% intervals.

It needs pytwill and matplotlib, and writes the picture that its argument names.
"""

import argparse

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

import pytwill


def truth(x: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.sin(x) + 0.3 * np.sin(3.1 * x) + 0.2 * x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture")
    picture = parser.parse_args().picture

    random = np.random.default_rng(0)
    x = np.concatenate([random.uniform(0, 6, 12000), random.uniform(8.5, 12, 8000)])
    y = truth(x) + 0.2 * random.standard_normal(len(x))
    model = pytwill.GaussianProcessRegressor("matern52", trend="linear").fit(x[:, None], y)

    grid = np.linspace(0, 14, 500)
    means, deviations = model.predict(grid[:, None], return_std=True)
    errors = truth(grid) + 0.2 * random.standard_normal(len(grid)) - means
    print(f"length scale {model.length_scale_:.2f}, noise {np.sqrt(model.variance_ * model.ridge_):.3f}")
    print(f"the 95% intervals hold {np.mean(np.abs(errors) < 1.96 * deviations):.0%} of new observations")

    figure, (fit, scores) = plt.subplots(1, 2, figsize=(11, 3.5), width_ratios=[3, 1], layout="constrained")
    fit.plot(x[::10], y[::10], ".", color="grey", markersize=2, label="every tenth point")
    fit.fill_between(grid, means - 1.96 * deviations, means + 1.96 * deviations, alpha=0.3, label="95% interval")
    fit.plot(grid, means, label="mean")
    fit.plot(grid, truth(grid), "k--", linewidth=1, label="truth")
    fit.legend()
    scores.hist(errors / deviations, bins=20)
    scores.set_xlabel("error, in deviations")
    figure.savefig(picture)


if __name__ == "__main__":
    main()
