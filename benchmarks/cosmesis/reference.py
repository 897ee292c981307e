"""The fixed-margin programme written out in full for a general QP solver, as a check on `OrdinalSVM`."""

import clarabel
import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def solve_fixed_margin(
    features: NDArray[np.float64], ranks: NDArray[np.intp], cost: float, positive: bool = False
) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
    """Return the weights, thresholds and objective of the paper's programme, solved by Clarabel."""
    width, cuts = features.shape[1], ranks.max()
    margins = np.array(
        [
            sign * np.r_[row, -np.eye(cuts)[cut]]
            for row, rank in zip(features, ranks, strict=True)
            for cut, sign in ((rank - 1, 1), (rank, -1))
            if 0 <= cut < cuts
        ]
    )
    count, signed = len(margins), width if positive else 0
    slacks = sparse.eye(count)
    rows = sparse.bmat([[margins, slacks], [None, slacks], [sparse.eye(signed, width + cuts), None]])
    at_least = np.r_[np.ones(count), np.zeros(count + signed)]
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    solution = clarabel.DefaultSolver(
        sparse.diags(np.r_[np.ones(width), np.zeros(cuts + count)], format="csc"),
        np.r_[np.zeros(width + cuts), np.full(count, cost)],
        -rows.tocsc(),
        -at_least,
        [clarabel.NonnegativeConeT(len(at_least))],
        settings,
    ).solve()
    if solution.status != clarabel.SolverStatus.Solved:
        raise RuntimeError(f"Clarabel ended with {solution.status}")
    theta = np.array(solution.x)
    return theta[:width], theta[width : width + cuts], solution.obj_val
