"""One hypersphere from a general QP solver: the reference for SCH's answer and its speed."""

import clarabel
import numpy as np
from scipy import sparse

from medcore.fna.arrays import Flags, Floats


def solve_with_clarabel(kernel: Floats, inside: Flags, penalty: Floats) -> Floats:
    """Maximise the paper's equation 3 as it is written, and return the signed multipliers."""
    sign, count = np.where(inside, 1.0, -1.0), len(inside)
    quadratic = 2 * np.outer(sign, sign) * kernel + np.diag(1 / penalty)
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    solver = clarabel.DefaultSolver(
        sparse.csc_matrix(np.triu(quadratic)),
        -sign * kernel.diagonal(),
        sparse.csc_matrix(np.vstack([sign, -np.eye(count)])),
        np.concatenate([[1.0], np.zeros(count)]),
        [clarabel.ZeroConeT(1), clarabel.NonnegativeConeT(count)],
        settings,
    )
    return sign * np.array(solver.solve().x)
