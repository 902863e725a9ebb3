import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn.kernel_ridge
from numpy.testing import assert_allclose
from sklearn import gaussian_process
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.utils.estimator_checks import parametrize_with_checks

import pytwill


@pytest.fixture
def survey(rng):
    table = pd.DataFrame({"lon": 10 * rng.random(80), "größe": rng.integers(0, 9, 80)})
    return table, (np.sin(table["lon"]) + table["größe"] / 9 + 0.1 * rng.standard_normal(80)).rename("load")


@parametrize_with_checks([pytwill.KernelRidge(), pytwill.GaussianProcessRegressor()])
def test_scikit_learns_own_checks_pass(estimator, check):
    check(estimator)


@pytest.mark.parametrize("options", [{"kernel": "rbf"}, {"kernel": "laplacian", "gamma": 0.3, "alpha": 0.01}])
def test_kernel_ridge_is_scikit_learns(survey, options):
    points, values = survey
    targets = np.column_stack([values, values**2])
    ours, theirs = (library.KernelRidge(**options).fit(points, targets) for library in (pytwill, sklearn.kernel_ridge))
    assert_allclose(ours.predict(points + 0.1), theirs.predict(points + 0.1), atol=1e-7)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-6)


def test_a_process_finds_scikit_learns_maximum(survey):
    points, values = survey
    ours = pytwill.GaussianProcessRegressor("matern52", anisotropy="axes", trend="zero").fit(points, values)
    kernel = ConstantKernel() * Matern([1, 1], nu=2.5) + WhiteKernel(0.1)
    theirs = gaussian_process.GaussianProcessRegressor(kernel).fit(points, values)
    assert ours.log_marginal_likelihood_value_ == pytest.approx(theirs.log_marginal_likelihood_value_, abs=1e-3)
    assert_allclose(ours.length_scale_, theirs.kernel_.k1.k2.length_scale, rtol=0.02)
    assert_allclose(
        ours.predict(points + 0.2, return_std=True), theirs.predict(points + 0.2, return_std=True), atol=2e-3
    )


def test_a_model_survives_pickling_and_its_file(survey, tmp_path):
    points, values = survey
    fitted = pytwill.GaussianProcessRegressor(trend="linear", sphere=("lon", "größe")).fit(points, values)
    fitted.save(tmp_path / "m")
    for copy in (pickle.loads(pickle.dumps(fitted)), pytwill.GaussianProcessRegressor.load(tmp_path / "m")):
        assert list(copy.feature_names_in_) == ["lon", "größe"] and copy.variance_ == fitted.variance_
        assert_allclose(copy.predict(points, return_std=True), fitted.predict(points, return_std=True))
        with pytest.raises(ValueError, match="feature names"):
            copy.predict(points[["größe", "lon"]])


def test_a_model_of_version_1_predicts_but_has_no_deviations():
    old = pytwill.GaussianProcessRegressor.load(Path(__file__).parents[1] / "kernel/version-1.model")
    point = pd.DataFrame({"depth": [11], "width": [-0.5]})
    sums = Matern([1.5, 0.75])([[0.5, 1]], [[0, 1], [1, -1], [-2, 0.5]]) @ [3, -4, 0.25]
    assert_allclose(old.predict(point), 100 + sums)
    with pytest.raises(ValueError, match="format version 1"):
        old.predict(point, return_std=True)


@pytest.mark.skipif("TWILL_PROGRAM" not in os.environ, reason="TWILL_PROGRAM does not name the program")
def test_models_pass_to_and_from_the_program(survey, tmp_path):
    def twill(arguments):
        subprocess.run([os.environ["TWILL_PROGRAM"], *arguments.split()], cwd=tmp_path, check=True)

    points, values = survey
    pd.concat([values, points], axis=1).to_csv(tmp_path / "t.csv", index=False)
    ours = pytwill.KernelRidge(0.1, kernel="matern32", length_scale=2, fit_intercept=True).fit(points, values)
    ours.save(tmp_path / "ours")
    twill("predict ours t.csv -o p.npy")
    twill("fit t.csv --target load --kernel matern32 --length-scale 2 --ridge 0.1 -o theirs")
    assert_allclose(np.load(tmp_path / "p.npy"), ours.predict(points))
    assert_allclose(pytwill.KernelRidge.load(tmp_path / "theirs").predict(points), ours.predict(points))


def test_an_estimator_warns_and_raises_with_twills_words(survey):
    with pytest.warns(ConvergenceWarning, match="the tolerance was not met"):
        pytwill.KernelRidge(tol=1e-30, max_iter=1).fit(*survey)
    with pytest.raises(ValueError, match="a length scale must be finite and above 0"):
        pytwill.GaussianProcessRegressor(length_scale=-1).fit(*survey)
    with pytest.raises(ValueError, match="kernel must be one of 'gaussian', 'matern12'"):
        pytwill.KernelRidge(kernel="linear").fit(*survey)
