"""The scikit-learn contract, and what the method's pages promise."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import dermoscopy as ds
from dermoscopy.models.folds import grouped_folds
from dermoscopy.models.network import Network, balanced_cutoff, best_cutoff
from dermoscopy.models.paper import FEATURE_SETS

CLASSIFIERS = [ds.MelanomaClassifier, ds.BasisFunctionClassifier]
MAPPERS = [ds.StatisticalColorMapper, ds.FuzzyColorMapper]
EXTRACTORS = [ds.BasisFeatureExtractor, ds.LesionFeatureExtractor]


@pytest.fixture(scope="module")
def histograms(data):
    return ds.RelativeColorHistogram().transform(data.lesions)


@pytest.mark.parametrize("kind", [*CLASSIFIERS, *MAPPERS, *EXTRACTORS, ds.RelativeColorHistogram])
@pytest.mark.parametrize(
    "check",
    ["estimator_cloneable", "estimator_repr", "no_attributes_set_in_init", "get_params_invariance",
     "set_params", "parameters_default_constructible", "estimator_tags_renamed", "valid_tag_types",
     "do_not_raise_errors_in_init_or_set_params", "mixin_order"],
)  # fmt: skip
def test_checks_that_need_no_dense_input(kind, check):
    getattr(estimator_checks, f"check_{check}")(kind.__name__, kind())


@pytest.mark.parametrize("kind", [*CLASSIFIERS, *MAPPERS, *EXTRACTORS])
def test_fit_pickle_and_batches(kind, data, histograms):
    X, estimator = histograms if kind in MAPPERS else data.lesions, kind()
    method = "predict_proba" if kind in CLASSIFIERS else "transform"
    if kind is not ds.LesionFeatureExtractor:
        with pytest.raises(NotFittedError, match=kind.__name__):
            getattr(estimator, method)(X)
        with pytest.raises(ValueError, match="only one class"):
            estimator.fit(X[:4], [1] * 4)
    assert estimator.fit(X, data.target) is estimator
    assert estimator.get_params() == kind().get_params()
    result = getattr(estimator, method)(X)
    assert_array_equal(getattr(pickle.loads(pickle.dumps(estimator)), method)(X), result)
    assert_array_equal(getattr(estimator, method)(X[3:4]), result[3:4])
    again = clone(estimator).set_params(**{} if kind in MAPPERS else {"n_jobs": 2})
    assert_array_equal(getattr(again.fit(X, data.target), method)(X), result)
    if kind not in CLASSIFIERS:
        frame = estimator.set_output(transform="pandas").transform(X)
        assert list(frame.columns) == list(estimator.get_feature_names_out())
        assert frame.columns.is_unique


def test_pipelines_and_searches(data, histograms):
    cv = list(StratifiedGroupKFold(2).split(histograms, data.target, data.groups))
    pipelines = [
        (
            ds.RelativeColorHistogram(),
            ds.FuzzyColorMapper(),
            StandardScaler(),
            LogisticRegression(),
        ),
        (ds.LesionFeatureExtractor(), ds.MelanomaClassifier()),
    ]
    for steps in pipelines:
        scores = cross_val_score(
            make_pipeline(*steps), data.lesions, data.target, cv=cv, scoring="roc_auc"
        )
        assert scores.mean() > 0.6
    grid = {"features": ["D", "pi"]}
    search = GridSearchCV(
        ds.BasisFunctionClassifier(), grid, cv=cv, scoring="roc_auc", error_score="raise"
    )
    assert search.fit(histograms, data.target).best_score_ > 0.6


def test_string_labels_in_either_order(model, data):
    for names in (["nevus", "melanoma"], ["benign", "melanoma"]):
        named = clone(model).fit(data.lesions, np.array(names)[data.target])
        assert named.classes_.tolist() == sorted(names)
        column = sorted(names).index("melanoma")
        assert_array_equal(
            named.predict_proba(data.lesions)[:, column], model.predict_proba(data.lesions)[:, 1]
        )
        predicted = named.predict(data.lesions)
        assert_array_equal(
            predicted == "melanoma", model.melanoma_score(data.lesions) >= model.threshold_
        )
        assert_array_equal(
            named.decision_function(data.lesions) > 0, predicted == named.classes_[1]
        )


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["a", "b"], "pos_label"),
        ([-1, 1], "missing"),
        ([0, np.nan], "missing"),
        ([0, 1, 2], "binary"),
    ],
)
def test_unclear_labels(histograms, labels, cause):
    with pytest.raises(ValueError, match=cause):
        ds.StatisticalColorMapper().fit(histograms[: len(labels)], labels)


def test_contributions_add_up(model, data):
    contributions, baseline = model.contributions(data.lesions)
    assert contributions.shape == (len(data), len(model.definitions()))
    assert_allclose(
        baseline + contributions.sum(axis=1), logit(model.melanoma_score(data.lesions)), atol=1e-8
    )


def test_calls_from_several_threads(model, data):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(model.melanoma_score, [data.lesions] * 4))
    assert_array_equal(results, [model.melanoma_score(data.lesions)] * 4)


@pytest.mark.parametrize("features", FEATURE_SETS)
def test_paper_feature_sets(features, data, histograms):
    model = ds.BasisFunctionClassifier(features).fit(histograms, data.target)
    assert len(model.definitions()) == sum(1 if p in "DR" else 12 for p in features.split("+"))
    assert hasattr(model, "predict_proba") == (features not in ("D", "R"))
    assert_array_equal(model.melanoma_score(histograms), model.melanoma_score(data.lesions))
    assert model.score(histograms, data.target) > 0.7
    table = ds.BasisFeatureExtractor().fit_transform(data.lesions, data.target)
    rules = {"D": table[:, 0] >= model.threshold_, "R": table[:, 13] <= model.threshold_}
    if features in rules:
        assert_array_equal(model.predict(histograms), rules[features])


def test_threshold_rules():
    scores, melanoma = np.array([1, 2, 6, 7, 5, 8, 9, 9.0]), np.arange(8) >= 4
    assert balanced_cutoff(scores, melanoma, np.arange(11.0)) == 7  # tp = tn = 75%
    assert best_cutoff(scores, melanoma) == 8


def test_network_learns_what_no_line_can():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(650, 14)) * 1000
    melanoma = x[:, 0] * x[:, 1] > 0
    assert np.mean((Network.fit(x, melanoma, rng).log_odds(x) > 0) == melanoma) > 0.85


def test_basis_functions():
    w = ds.basis_functions()
    assert_allclose(w.sum(axis=1), 0, atol=1e-12)
    assert_allclose(w[0], np.linspace(-127 / 128, 127 / 128, 128))
    assert_array_equal(w[4], w[3] * np.repeat([1, -1], 64))
    assert [np.count_nonzero(np.diff(row > 0)) for row in w[[0, 1, 2, 3, 5]]] == [1, 2, 3, 4, 6]


def test_counts_are_scaled_to_the_training_area(data, scene):
    extractor = ds.BasisFeatureExtractor(100).fit(data.lesions, data.target)
    twice = [array.repeat(2, 0).repeat(2, 1) for array in scene]
    assert_allclose(
        *extractor.transform([ds.Lesion(*x, skin=(200, 160, 140)) for x in (scene, twice)])
    )


def test_threshold_and_prevalence_change_without_refitting(data):
    model = ds.load_model()
    before, calls, usual = (
        model.melanoma_score(data.lesions),
        model.predict(data.lesions),
        model.prevalence_,
    )
    model.set_params(prevalence=0.01)
    assert_allclose(
        logit(model.melanoma_score(data.lesions)) - logit(before), logit(0.01) - logit(usual)
    )
    assert_array_equal(model.predict(data.lesions), calls)
    assert (
        model.set_params(sensitivity=0.5).threshold_ > model.set_params(sensitivity=0.99).threshold_
    )
    assert model.set_params(threshold=0).predict(data.lesions).all()


def test_inner_folds_follow_the_lesions_groups(data):
    """With random labels, only a leak between copies of an image could look like skill."""
    copies = [ds.Lesion(x.image, x.mask, group=x.id) for x in data.lesions for _ in range(4)]
    labels = np.random.default_rng(0).permutation(data.target).repeat(4)
    grouped = ds.MelanomaClassifier().fit(copies, labels)
    leaky = ds.MelanomaClassifier().fit(copies, labels, groups=range(len(copies)))
    assert np.median(grouped.melanoma_log_odds_) < 0.3 < 1.5 < np.median(leaky.melanoma_log_odds_)


def test_folds_are_stratified_and_grouped():
    rng = np.random.default_rng(0)
    groups, melanoma = rng.integers(300, size=1000), rng.random(1000) < 0.1
    folds = grouped_folds(melanoma, groups, 5, 0)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert np.ptp(np.bincount(folds, melanoma)) <= 3
    assert np.ptp(np.bincount(folds)) <= 20


def test_features_ignore_flips_and_turns(data):
    extractor, lesions = ds.LesionFeatureExtractor(), data.lesions[:8]
    plain, *turned = (
        extractor.transform(
            [ds.Lesion(turn(x.image), turn(x.mask), skin=(200, 160, 140)) for x in lesions]
        )
        for turn in (np.asarray, np.fliplr, np.rot90)
    )
    assert_allclose(turned, [plain] * 2, atol=0.01)
