import itertools

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.fna.solver import solve_with_clarabel
from medcore.fna import MalignancyClassifier, SCHClassifier
from medcore.fna.confidence import Partitions
from medcore.fna.hyperspheres import rbf_kernel, solve_sphere
from medcore.fna.recipes import fit_kfda, fit_svm
from medcore.fna.selection import alignment_of, select_features
from tests.fna.tables import FEATURES, MALIGNANT

ROWS, POSITIVE = scale(FEATURES[::4]), MALIGNANT[::4]
SETTINGS = [(0.03, (1, 1, 1, 1)), (0.002, (50, 0.2, 3, 700)), (0.5, (0.05, 20, 1e4, 0.5))]


@pytest.mark.parametrize(("gamma", "c"), SETTINGS)
def test_both_spheres_match_a_general_solver_with_all_four_penalties(gamma, c):
    distances = SCHClassifier(*c, gamma=gamma).fit(ROWS, POSITIVE).distances(ROWS)
    kernel = rbf_kernel(ROWS, ROWS, gamma)
    for sphere, (inside, pair) in enumerate([(POSITIVE, c[:2]), (~POSITIVE, c[2:])]):
        centre = solve_with_clarabel(kernel, inside, np.where(POSITIVE, *pair))
        expected = np.sqrt(1 - 2 * kernel @ centre + centre @ kernel @ centre)
        np.testing.assert_allclose(distances[:, sphere], expected, atol=1e-4)


@pytest.mark.parametrize(("gamma", "c"), SETTINGS)
def test_the_kkt_conditions_hold(gamma, c):
    rows, positive = np.vstack([ROWS, ROWS[:9]]), np.concatenate([POSITIVE, ~POSITIVE[:9]])
    penalty, sign = np.where(positive, *c[:2]), np.where(positive, 1, -1)
    multipliers, _ = solve_sphere(rbf_kernel(rows, rows, gamma), positive, penalty)
    fitted = SCHClassifier(*c, gamma=gamma).fit(rows, positive)
    slack = np.maximum(sign * (fitted.distances(rows)[:, 0] ** 2 - fitted.spheres_.radii[0] ** 2), 0)
    assert multipliers.sum() == pytest.approx(1)
    np.testing.assert_allclose(sign * multipliers / penalty, slack, atol=1e-7)


def test_the_label_comes_from_lda_on_both_distances_and_their_ratio():
    fitted = SCHClassifier().fit(ROWS, POSITIVE)
    plus, minus = fitted.distances(ROWS).T
    space = np.column_stack([plus, minus, plus / minus])
    expected = LinearDiscriminantAnalysis(solver="lsqr").fit(space, POSITIVE).decision_function(space)
    np.testing.assert_allclose(fitted.decision_function(ROWS), expected, atol=1e-6)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [SCHClassifier(), MalignancyClassifier()], ids=repr)
def test_the_estimators_follow_scikit_learn(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


def test_a_penalty_of_zero_is_refused():
    with pytest.raises(ValueError, match="positive"):
        SCHClassifier(C2_minus=0).fit(ROWS, POSITIVE)


def test_alignment_equals_its_definition_on_gram_matrices():
    mask = np.arange(30) % 4 == 0
    gram, target = ROWS[:, mask] @ ROWS[:, mask].T, np.outer(2.0 * POSITIVE - 1, 2.0 * POSITIVE - 1)
    expected = np.trace(gram @ target) / np.sqrt(np.trace(gram @ gram) * np.trace(target @ target))
    assert alignment_of(ROWS, POSITIVE)(mask[None])[0] == pytest.approx(expected)


def test_the_genetic_algorithm_finds_the_best_of_all_subsets():
    rows = ROWS[:, 16:]
    masks = np.array(list(itertools.product([False, True], repeat=rows.shape[1])))
    best = masks[alignment_of(rows, POSITIVE)(masks).argmax()]
    assert select_features(rows, POSITIVE, np.random.default_rng(1)).tolist() == best.tolist()


def test_partitions_count_misclassified_masses_as_the_paper_does():
    outputs = np.array([-4, -3, -2, -1, 0.5, -1.5, 1, 2, 3, 4])
    partitions = Partitions.fit(outputs, np.arange(10) >= 5)
    np.testing.assert_allclose(partitions(np.array([-9, -0.1, 0.1, 9])), [0, 1 / 3, 2 / 3, 1])


def test_the_stored_svm_is_scikit_learns():
    expected = SVC(C=3, gamma=0.02).fit(ROWS, POSITIVE).decision_function(ROWS)
    np.testing.assert_allclose(
        fit_svm(ROWS, POSITIVE, width=0.6, penalty=3).output(ROWS), expected, atol=1e-9
    )


def test_kfda_is_fishers_discriminant_in_the_kernels_space():
    values, vectors = np.linalg.eigh(rbf_kernel(ROWS, ROWS, 0.02))
    mapped = vectors * np.sqrt(values.clip(0))
    means = np.array([mapped[~POSITIVE].mean(axis=0), mapped[POSITIVE].mean(axis=0)])
    within = mapped - means[POSITIVE.astype(int)]
    fisher = mapped @ np.linalg.solve(within.T @ within + 0.3 * np.eye(len(ROWS)), means[1] - means[0])
    outputs = fit_kfda(ROWS, POSITIVE, width=0.6, ridge=0.3).output(ROWS)
    assert np.corrcoef(outputs, fisher)[0, 1] == pytest.approx(1)
