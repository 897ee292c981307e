import numpy as np
import pytest
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.cosmesis.reference import solve_fixed_margin
from medcore.cosmesis import OrdinalSVM, PairwiseSVM

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


def ordered_data(seed, count=120, noise=0.5):
    random = np.random.default_rng(seed)
    features = random.normal(size=(count, 4))
    return features, np.digitize(
        features @ [1, 0.6, -0.5, 0] + random.normal(0, noise, count), [-1.2, 0, 1.2]
    )


def objective(model, features, ranks):
    scores, edges = model.project(features), np.r_[-np.inf, model.thresholds_, np.inf]
    slack = np.maximum(0, 1 - scores + edges[ranks]) + np.maximum(0, 1 + scores - edges[ranks + 1])
    return model.coef_ @ model.coef_ / 2 + model.C * slack.sum()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "model", [OrdinalSVM(), OrdinalSVM(positive=True, balance=0.5, adjacent=False), PairwiseSVM()]
)
def test_it_is_a_scikit_learn_estimator(model):
    results = check_estimator(model, on_fail=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("cost", [0.1, 10, 1000])
@pytest.mark.parametrize("noise", [0, 0.5])
def test_it_finds_what_a_general_qp_solver_finds(cost, positive, noise):
    features, ranks = ordered_data(1, noise=noise)
    weights, _, best = solve_fixed_margin(features, ranks, cost, positive)
    model = OrdinalSVM(cost, positive=positive).fit(features, ranks)
    assert objective(model, features, ranks) == pytest.approx(best, rel=1e-6)
    np.testing.assert_allclose(model.coef_, weights, atol=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_awkward_data_still_converges_with_rising_thresholds(seed):
    random = np.random.default_rng(seed)
    features = random.integers(0, 3, (60, 4)) * 10.0 ** random.integers(-3, 4, 4) + 1000
    features[:, 0], features[:, 1] = 5, features[:, 2]
    ranks = random.integers(0, 4, 60)
    model = OrdinalSVM(10.0 ** random.integers(-3, 4), positive=bool(seed % 2)).fit(features, ranks)
    assert (np.diff(model.thresholds_) >= 0).all()
    # Weights of zero and one threshold at ±1 or 0 are feasible, and cost one unit a constraint at most.
    assert objective(model, features, ranks) <= model.C * (np.sum(ranks > 0) + np.sum(ranks < 3)) * (1 + 1e-6)


def test_the_likeliest_class_is_the_predicted_one():
    features, ranks = ordered_data(2)
    model = OrdinalSVM().fit(features, 10 * ranks + 5)
    np.testing.assert_array_equal(
        model.classes_[model.predict_proba(features).argmax(axis=1)], model.predict(features)
    )
    assert model.score(features, 10 * ranks + 5) > 0.65


def test_balancing_finds_more_of_a_rare_class():
    features, ranks = ordered_data(3, 400, noise=1.5)
    ranks = np.where((ranks == 0) & (np.arange(400) % 4 > 0), 1, ranks)
    plain, balanced = (
        OrdinalSVM(balance=b, adjacent=False).fit(features, ranks).predict(features) for b in (0, 1)
    )
    assert (balanced == 0).sum() > (plain == 0).sum()


def test_each_pairwise_boundary_is_libsvms():
    features, ranks = ordered_data(4)
    model = PairwiseSVM(1).fit(features, ranks)
    for lower, weights in enumerate(model.coef_):
        pair = np.isin(ranks, [lower, lower + 1])
        reference = SVC(kernel="linear", tol=1e-8).fit(features[pair], ranks[pair])
        np.testing.assert_allclose(weights, reference.coef_[0], atol=1e-3)
