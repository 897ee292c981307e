"""An interior-point solver for linear support vector machines with few features."""

import warnings

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning

Array = NDArray[np.float64]

GAP_TOLERANCE = 1e-10  # duality gap, relative to the objective
MAX_STEPS = 100
STEP_FRACTION = 0.99  # of the way to the nearest bound


def minimise_hinge(margins: Array, costs: Array, penalised: int, bounds: Array) -> Array:
    """Minimise ``½‖θ[:penalised]‖² + Σ costs·max(0, 1 − margins·θ)`` subject to ``bounds·θ ≥ 0``.

    This is Mehrotra's predictor-corrector method. The slacks are eliminated, so a step solves one system
    of the size of θ and its cost is linear in the number of rows.

    Parameters
    ----------
    margins : ndarray of shape (n, p)
    costs : ndarray of shape (n,), positive
    penalised : int
        How many leading entries of θ are weights; the rest are unpenalised thresholds.
    bounds : ndarray of shape (m, p)

    Returns
    -------
    theta : ndarray of shape (p,)
    """
    n, p = margins.shape
    rows = np.asfortranarray(np.vstack([margins, bounds]))
    m = len(rows)
    targets = np.r_[np.ones(n), np.zeros(m - n)]
    ridge = (np.arange(p) < penalised).astype(float)
    jitter = 1e-14 * np.eye(p)  # repeated or constant features would make a step singular
    theta = np.zeros(p)
    # The first m entries belong to `rows`, the last n to the slacks' own bound at zero.
    primal = np.ones(m + n)
    dual = np.r_[costs / 2, np.full(m - n, costs.mean()), costs / 2]

    for _ in range(MAX_STEPS):
        gap = primal @ dual
        if gap <= GAP_TOLERANCE * (ridge @ theta**2 / 2 + costs @ primal[m:]):
            return theta
        stationarity = ridge * theta - dual[:m] @ rows
        shortfall = targets + primal[:m] - rows @ theta
        shortfall[:n] -= primal[m:]
        ratio = primal / dual
        softness = ratio[:m].copy()
        softness[:n] += ratio[m:]
        stiffness = 1 / softness
        normal = np.diag(ridge) + (rows.T * stiffness) @ rows
        # Equilibrated, since the stiffness spans twenty orders of magnitude near the optimum.
        unit = normal.diagonal() ** -0.5
        unit = unit[:, None] * unit
        inverse = np.linalg.inv(normal * unit + jitter) * unit

        wanted = -primal
        for corrector in (False, True):
            pull = shortfall + wanted[:m]
            pull[:n] -= wanted[m:]
            d_theta = inverse @ ((stiffness * pull) @ rows - stationarity)
            d_rows = stiffness * (pull - rows @ d_theta)
            d_dual = np.concatenate([d_rows, -d_rows[:n]])
            d_primal = wanted - ratio * d_dual
            step = 1 / max(1, -min((d_primal / primal).min(), (d_dual / dual).min()) / STEP_FRACTION)
            if not corrector:
                centring = ((primal + step * d_primal) @ (dual + step * d_dual) / gap) ** 3
                wanted = (centring * gap / len(dual) - d_primal * d_dual) / dual - primal
        theta += step * d_theta
        primal += step * d_primal
        dual += step * d_dual

    warnings.warn("The SVM did not converge: standardise the features.", ConvergenceWarning, stacklevel=3)
    return theta
