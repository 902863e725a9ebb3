"""What a solve says about itself."""

import warnings
from typing import Any

Report = dict[str, Any]


class ConvergenceWarning(UserWarning):
    """A solve has returned a result that misses its tolerance."""


def warn_unless_converged(report: Report, category: type[Warning] = ConvergenceWarning, depth: int = 3) -> None:
    if not report["converged"]:
        warnings.warn(
            f"the tolerance was not met: the solve ended by {report['reason']} after {report['iterations']} "
            f"iterations, at a residual of {report['residual']:.3g}",
            category,
            stacklevel=depth,
        )
