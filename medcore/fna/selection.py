"""Feature selection by a genetic algorithm that maximises kernel-target alignment (section 5.1)."""

from collections.abc import Callable

import numpy as np

from medcore.fna.arrays import Flags, Floats

# The paper's settings.
POPULATION = 50
GENERATIONS = 300
GENERATION_GAP = 0.6
CROSSOVER_RATE = 0.8
MUTATION_RATE = 0.05


def alignment_of(rows: Floats, positive: Flags) -> Callable[[Flags], Floats]:
    """Return a function from (k, n_features) masks to their alignments (equation 8).

    Both Frobenius products are sums over features, so no Gram matrix is formed.
    """
    relevance = (rows.T @ np.where(positive, 1.0, -1.0)) ** 2
    redundancy = (rows.T @ rows) ** 2

    def alignment(masks: Flags) -> Floats:
        norms = np.sqrt(((masks @ redundancy) * masks).sum(axis=1))
        return masks @ relevance / (len(rows) * np.maximum(norms, np.finfo(float).tiny))

    return alignment


def select_features(rows: Floats, positive: Flags, rng: np.random.Generator) -> Flags:
    """Return the mask of the best-aligned subset found among the columns of standardised `rows`."""
    alignment = alignment_of(rows, positive)
    positions = np.arange(rows.shape[1])
    pairs = round(GENERATION_GAP * POPULATION / 2)
    linear_ranking = np.cumsum(np.linspace(0, 2, POPULATION)) / POPULATION
    population = rng.random((POPULATION, len(positions))) < 0.5
    for _ in range(GENERATIONS):
        population = population[np.argsort(alignment(population))]
        pointers = (rng.random() + np.arange(2 * pairs)) / (2 * pairs)  # stochastic universal sampling
        chosen = rng.permutation(np.searchsorted(linear_ranking[:-1], pointers))
        parents = population[chosen].reshape(2, pairs, -1)
        start, stop = np.sort(rng.integers(len(positions) + 1, size=(2, pairs, 1)), axis=0)
        swapped = (start <= positions) & (positions < stop) & (rng.random((pairs, 1)) < CROSSOVER_RATE)
        children = np.where(swapped, parents[::-1], parents).reshape(2 * pairs, -1)
        population[: 2 * pairs] = children ^ (rng.random(children.shape) < MUTATION_RATE)
    return population[alignment(population).argmax()]
