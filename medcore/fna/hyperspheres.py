"""Supervised compact hyperspheres (Mu and Nandi, 2008, section 2), as plain array functions."""

from dataclasses import dataclass

import numpy as np

from medcore.fna.arrays import Flags, Floats

_TOLERANCE = 1e-9
_PATIENCE = 3  # block exchanges allowed without progress, as in Júdice and Pires (1994)


def squared_distances(a: Floats, b: Floats) -> Floats:
    """Return the (len(a), len(b)) squared Euclidean distances between rows."""
    left = np.column_stack([a, (a * a).sum(axis=1), np.ones(len(a))])
    right = np.column_stack([-2 * b, np.ones(len(b)), (b * b).sum(axis=1)])
    return left @ right.T


def rbf_kernel(a: Floats, b: Floats, gamma: float) -> Floats:
    """Return exp(-gamma |a - b|²) for every pair of rows."""
    kernel = squared_distances(a, b)
    kernel *= -gamma
    return np.exp(kernel, out=kernel)


def solve_sphere(kernel: Floats, inside: Flags, penalty: Floats) -> tuple[Floats, float]:
    """Find one hypersphere exactly.

    With signed multipliers g, the dual (equation 3) is to minimise g'(K + diag(1/2C))g with sum(g) = 1,
    g >= 0 inside and g <= 0 outside. Up to scale that is a linear complementarity problem, which block
    principal pivoting solves in a few Cholesky factorisations.

    Parameters
    ----------
    kernel : ndarray of shape (n, n)
        A Gram matrix with a unit diagonal.
    inside : ndarray of shape (n,)
        True for the class that the sphere should enclose.
    penalty : ndarray of shape (n,)
        Each row's C.

    Returns
    -------
    multipliers : ndarray of shape (n,)
        The centre's coefficients (equation 4).
    level : float
        The value of ``kernel @ multipliers`` on the sphere's surface.
    """
    from scipy.linalg.lapack import dposv  # scoring does not need SciPy, which is slow to import

    sign, ridge = np.where(inside, 1.0, -1.0), 0.5 / penalty
    free = _likely_support(kernel, inside)
    fewest, patience = len(sign) + 1, _PATIENCE
    while True:
        chosen = np.flatnonzero(free)
        rows = kernel[chosen]
        system = rows.take(chosen, axis=1)
        system.flat[:: len(chosen) + 1] += ridge[chosen]
        _, solution, failed = dposv(system.T, np.ones(len(chosen)), lower=True, overwrite_a=True)
        if failed:
            raise ValueError("The hypersphere problem is numerically singular: use smaller C values.")
        slack = solution @ rows - 1
        slack[chosen] = solution
        wrong = np.flatnonzero(sign * slack < -_TOLERANCE)
        if not len(wrong):
            return np.where(free, slack, 0.0) / solution.sum(), float(1 / solution.sum())
        fewest, patience = (len(wrong), _PATIENCE) if len(wrong) < fewest else (fewest, patience - 1)
        # Exchanging only the last index (Murty's rule) is slow but cannot cycle.
        free[wrong if patience >= 0 else wrong[-1]] ^= True


def _likely_support(kernel: Floats, inside: Flags) -> Flags:
    """Start from the third of the class that is farthest from its mean: it keeps the first systems small."""
    closeness = kernel @ inside
    members = np.flatnonzero(inside)
    start = np.zeros_like(inside)
    start[members[np.argsort(closeness[members])[: len(members) // 3 + 1]]] = True
    return start


def fisher_discriminant(features: Floats, positive: Flags) -> tuple[Floats, float]:
    """Return the weights and bias of two-class LDA, whose output is the log odds of `positive`."""
    means = np.array([features[~positive].mean(axis=0), features[positive].mean(axis=0)])
    within = features - means[positive.astype(int)]
    weights = np.linalg.lstsq(within.T @ within / len(features), means[1] - means[0])[0]
    return weights, float(np.log(positive.sum() / (~positive).sum()) - weights @ means.mean(axis=0))


@dataclass(frozen=True)
class Hyperspheres:
    """The positive and the negative sphere, in that order, and the discriminant between them.

    Attributes
    ----------
    gamma : float
        The RBF kernel's coefficient.
    support : ndarray of shape (m, n_features)
        The training rows that either centre uses.
    multipliers : ndarray of shape (m, 2)
    centre_norms, radii : ndarray of shape (2,)
        Each centre's squared norm, and each radius.
    weights, bias
        LDA in the space of (d+, d-, d+/d-).
    """

    gamma: float
    support: Floats
    multipliers: Floats
    centre_norms: Floats
    radii: Floats
    weights: Floats
    bias: float

    def distances(self, rows: Floats) -> Floats:
        """Return (d+, d-) for each row: its distance from each centre in the kernel's space."""
        return _distances(rbf_kernel(rows, self.support, self.gamma) @ self.multipliers, self.centre_norms)

    def decide(self, distances: Floats) -> Floats:
        """Return the discriminant at (d+, d-); above zero is the positive class."""
        return _distance_space(distances) @ self.weights + self.bias

    def output(self, rows: Floats) -> Floats:
        """Return the discriminant for each row."""
        return self.decide(self.distances(rows))

    def remoteness(self, distances: Floats) -> Floats:
        """Return how far outside the nearer sphere a point is: 0 on its surface, 1 at infinity."""
        return ((distances**2 - self.radii**2) / (1 + self.centre_norms - self.radii**2)).min(axis=1)


def fit_hyperspheres(
    rows: Floats, positive: Flags, gamma: float, penalties: tuple[float, float, float, float]
) -> Hyperspheres:
    """Fit both spheres and their discriminant; `penalties` are C1+, C2+, C1- and C2- of equations 2 and 5."""
    kernel = rbf_kernel(rows, rows, gamma)
    plus, plus_level = solve_sphere(kernel, positive, np.where(positive, *penalties[:2]))
    minus, minus_level = solve_sphere(kernel, ~positive, np.where(positive, *penalties[2:]))
    multipliers = np.column_stack([plus, minus])
    products = kernel @ multipliers
    norms = (multipliers * products).sum(axis=0)
    radii = _distances(np.array([plus_level, minus_level]), norms)
    weights, bias = fisher_discriminant(_distance_space(_distances(products, norms)), positive)
    used = multipliers.any(axis=1)
    return Hyperspheres(gamma, rows[used], multipliers[used], norms, radii, weights, bias)


def _distances(products: Floats, centre_norms: Floats) -> Floats:
    return np.sqrt(np.maximum(1 - 2 * products + centre_norms, _TOLERANCE))


def _distance_space(distances: Floats) -> Floats:
    return np.column_stack([distances, distances[:, 0] / distances[:, 1]])
