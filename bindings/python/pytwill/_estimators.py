"""Regressors for scikit-learn. They work in double precision.

With `comm=`, each rank passes its own rows, and every method is collective. `score` then covers only a rank's own rows.
"""

import os
import warnings
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import sklearn.exceptions
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from . import _core, _reports
from ._arrays import converted, iteration_limit, length_scales, optional_real, real
from ._ranks import Comm, on_every_rank, ranks_of, require_same

Table = NDArray[np.float64]
Self = TypeVar("Self", bound="_KernelRegressor")
_DOUBLE = np.dtype(np.float64)


class _ConvergenceWarning(_reports.ConvergenceWarning, sklearn.exceptions.ConvergenceWarning):
    """Either library's filter catches it."""


def _kernel_name(kernel: object) -> str:
    if not isinstance(kernel, str):
        raise ValueError(f"kernel must be a name, such as 'gaussian' or 'matern32', and is {kernel!r}")
    return "gaussian" if kernel == "rbf" else kernel


class _KernelRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    comm: Comm | None
    _fewest_samples = 1

    def fit(self: Self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fits one target, or several that share the kernel. X may be a data frame, whose names the model keeps."""

        def checked() -> tuple[Table, Table]:
            rules = {"dtype": np.float64, "ensure_min_samples": self._fewest_samples if self.comm is None else 0}
            points, values = validate_data(self, X, y, validate_separately=(rules, {**rules, "ensure_2d": False}))
            check_consistent_length(points, values)
            return points, values

        points, values = on_every_rank(self.comm, checked)
        require_same(self.comm, "the parameters", repr({**self.get_params(), "comm": None}))
        features = list(getattr(self, "feature_names_in_", [""] * points.shape[1]))
        require_same(self.comm, "the features' names", features)
        model, report = self._fitted(converted(points, _DOUBLE), converted(values, _DOUBLE))
        targets = getattr(y, "columns", [getattr(y, "name", "")] * (1 if values.ndim == 1 else values.shape[1]))
        model.set_names([name if isinstance(name, str) else "" for name in (*features, *targets)])
        self._take(model, is_flat=values.ndim == 1, report=report)
        # A direct solve counts as one.
        self.n_iter_ = max(1, report["iterations"])
        _reports.warn_unless_converged(report, _ConvergenceWarning)
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model file, which `twill predict` reads too."""
        check_is_fitted(self)
        on_every_rank(self.comm, lambda: Path(path).absolute().parent.stat())
        self._model.save(os.fspath(path))

    @classmethod
    def load(cls: type[Self], path: str | os.PathLike[str], *, comm: Comm | None = None) -> Self:
        """Reads a model file of `save` or of `twill fit`. A new fit would take the default options."""
        on_every_rank(comm, lambda: Path(path).stat() if comm is None or comm.rank == 0 else None)
        model = _core.Model.load(os.fspath(path), ranks_of(comm))
        estimator = cls(comm=comm)
        names = [name.decode(errors="replace") for name in model.names()]
        estimator.n_features_in_ = model.features
        if all(names[: model.features]):
            estimator.feature_names_in_ = np.array(names[: model.features], dtype=object)
        estimator._take(model, is_flat=len(names) == model.features + 1)
        return estimator

    def __sklearn_clone__(self: Self) -> Self:
        # A communicator cannot be copied.
        options = self.get_params()
        return type(self)(**{name: value if name == "comm" else deepcopy(value) for name, value in options.items()})

    def _fitted(self, points: Table, values: Table) -> tuple[_core.Model, _reports.Report]:
        raise NotImplementedError

    def _take(self, model: _core.Model, *, is_flat: bool, report: _reports.Report | None = None) -> None:
        self._model, self._is_flat, self.report_ = model, is_flat, report
        found = model.parameters()
        lengths = found["length_scales"]
        self.kernel_ = found["kernel"]
        self.length_scale_ = lengths[0] if len(lengths) == 1 else np.array(lengths)
        self.directions_ = np.array(found["directions"]) if found["directions"] else None
        self.ridge_ = found["ridge"]
        self.variance_, self.intercept_, self.coef_ = (
            None if not found[key] else np.array(found[key])[0] if is_flat else np.array(found[key])
            for key in ("variances", "intercepts", "slopes")
        )

    def _checked(self, X: ArrayLike) -> Table:
        check_is_fitted(self)
        fewest = 1 if self.comm is None else 0
        points = on_every_rank(
            self.comm, lambda: validate_data(self, X, dtype=np.float64, reset=False, ensure_min_samples=fewest)
        )
        result: Table = converted(points, _DOUBLE)
        return result

    def _shaped(self, columns: Table) -> Table:
        return columns[:, 0] if self._is_flat else columns


class KernelRidge(_KernelRegressor):
    """Kernel ridge regression, as `sklearn.kernel_ridge.KernelRidge`, for up to millions of points.

    Parameters
    ----------
    alpha : the ridge.
    kernel : "rbf" or "gaussian", "matern12", "matern32", "matern52" or "laplacian".
    gamma : for "rbf" and "laplacian", as in scikit-learn. By default it is 1 over the number of features.
    length_scale : one, or one for each feature, in the place of `gamma`. A Matérn kernel's is 1 by default.
    fit_intercept : whether to take the target's mean off first, as `twill fit` does.
    standardize : whether to give each feature a mean of 0 and a deviation of 1 first.
    method : of the solve, as for `KernelMatrix`.
    tol, max_iter : the solve's relative residual, by default 1.5e-8, and its most iterations.
    comm : an mpi4py communicator.

    Attributes
    ----------
    dual_coef_ : the weight of each of this rank's points.
    report_ : the method, iterations and residual of the solve.
    """

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        kernel: str = "rbf",
        gamma: float | None = None,
        length_scale: float | Sequence[float] | None = None,
        fit_intercept: bool = False,
        standardize: bool = False,
        method: str = "auto",
        tol: float | None = None,
        max_iter: int = 10000,
        comm: Comm | None = None,
    ) -> None:
        self.alpha = alpha
        self.kernel = kernel
        self.gamma = gamma
        self.length_scale = length_scale
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.method = method
        self.tol = tol
        self.max_iter = max_iter
        self.comm = comm

    def predict(self, X: ArrayLike) -> Table:
        points = self._checked(X)
        return self._shaped(self._model.predict(points, False))

    def _length_scales(self, kernel: str, features: int) -> list[float]:
        has_gamma = kernel in ("gaussian", "laplacian")
        if self.gamma is not None and not (has_gamma and self.length_scale is None and self.gamma > 0):
            raise ValueError("gamma must be above 0, and is only for 'rbf' and 'laplacian' without a length_scale")
        if self.length_scale is not None or not has_gamma:
            return length_scales(self.length_scale) or [1.0]
        gamma = 1 / features if self.gamma is None else self.gamma
        return [1 / gamma if kernel == "laplacian" else (2 * gamma) ** -0.5]

    def _fitted(self, points: Table, values: Table) -> tuple[_core.Model, _reports.Report]:
        kernel = _kernel_name(self.kernel)
        return _core.fit_ridge(
            points,
            values,
            kernel,
            self._length_scales(kernel, points.shape[1]),
            real("alpha", self.alpha),
            bool(self.standardize),
            bool(self.fit_intercept),
            str(self.method),
            optional_real("tol", self.tol),
            iteration_limit("max_iter", self.max_iter),
            ranks_of(self.comm),
        )

    def _take(self, model: _core.Model, *, is_flat: bool, report: _reports.Report | None = None) -> None:
        super()._take(model, is_flat=is_flat, report=report)
        self.dual_coef_ = self._shaped(model.weights())


class GaussianProcessRegressor(_KernelRegressor):
    """A Gaussian process with a trend and noise. What is left at None is estimated by maximum likelihood.

    Parameters
    ----------
    kernel : "gaussian" or "rbf", "matern12", "matern32", "matern52" or "laplacian". None lets held-out error choose.
    length_scale : one, or one for each feature.
    ridge : the variance of the noise over that of the signal.
    anisotropy : "none" estimates one length scale, "axes" one for each feature, and "full" their directions too.
    trend : "constant", "linear", "sample-mean" or "zero".
    sphere : a longitude and a latitude in degrees among the features, by their places or names.
    standardize : whether to give each other feature a mean of 0 and a deviation of 1 first.
    n_neighbors : of Vecchia's likelihood, which serves for more than 2,000 points.
    method : of the solve, as for `KernelMatrix`.
    tol, max_iter : the solve's relative residual, by default 1e-6 after an estimation, and its most iterations.
    comm : an mpi4py communicator.

    Attributes
    ----------
    kernel_, length_scale_, directions_, ridge_, variance_ : as given or estimated, in the units of X and y.
    intercept_, coef_ : the trend, and its slopes if it is linear.
    log_marginal_likelihood_value_ : None if the variance is 0, or after `load`.
    report_ : why the search stopped, each kernel's held-out error, and the method and residual of the solve.
    """

    _fewest_samples = 2

    def __init__(
        self,
        kernel: str | None = None,
        *,
        length_scale: float | Sequence[float] | None = None,
        ridge: float | None = None,
        anisotropy: str = "none",
        trend: str = "constant",
        sphere: tuple[int | str, int | str] | None = None,
        standardize: bool = False,
        n_neighbors: int = 30,
        method: str = "auto",
        tol: float | None = None,
        max_iter: int = 10000,
        comm: Comm | None = None,
    ) -> None:
        self.kernel = kernel
        self.length_scale = length_scale
        self.ridge = ridge
        self.anisotropy = anisotropy
        self.trend = trend
        self.sphere = sphere
        self.standardize = standardize
        self.n_neighbors = n_neighbors
        self.method = method
        self.tol = tol
        self.max_iter = max_iter
        self.comm = comm

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """The means and, with `return_std`, the standard deviations of new observations, noise included."""
        points = self._checked(X)
        require_same(self.comm, "return_std", bool(return_std))
        means = self._shaped(self._model.predict(points, False))
        return (means, self._shaped(self._model.predict(points, True))) if return_std else means

    def _take(self, model: _core.Model, *, is_flat: bool, report: _reports.Report | None = None) -> None:
        super()._take(model, is_flat=is_flat, report=report)
        # A model's file does not keep it.
        self.log_marginal_likelihood_value_ = None if report is None else report["log_likelihood"]

    def _place_of(self, feature: int | str) -> int:
        if not isinstance(feature, str):
            return feature
        names = list(getattr(self, "feature_names_in_", []))
        if feature not in names:
            raise ValueError(f"sphere names the feature {feature!r}, and X has no such column")
        return names.index(feature)

    def _fitted(self, points: Table, values: Table) -> tuple[_core.Model, _reports.Report]:
        if self.sphere is not None and len(self.sphere) != 2:
            raise ValueError(f"sphere must name a longitude and a latitude, and is {self.sphere!r}")
        model, report = _core.fit_process(
            points,
            values,
            None if self.kernel is None else _kernel_name(self.kernel),
            length_scales(self.length_scale),
            optional_real("ridge", self.ridge),
            str(self.anisotropy),
            str(self.trend),
            None if self.sphere is None else [self._place_of(feature) for feature in self.sphere],
            bool(self.standardize),
            int(real("n_neighbors", self.n_neighbors)),
            str(self.method),
            optional_real("tol", self.tol),
            iteration_limit("max_iter", self.max_iter),
            ranks_of(self.comm),
        )
        if report["estimation_stop"] == "max-iterations":
            message = f"the likelihood was still rising after {report['estimation_iterations']} iterations"
            warnings.warn(message, _ConvergenceWarning, stacklevel=3)
        return model, report
