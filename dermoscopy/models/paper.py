"""The paper's classifier."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit

from dermoscopy._types import Floats, Integers, Mask
from dermoscopy.color.basis import checked_basis
from dermoscopy.color.binning import Histogram, region_histogram
from dermoscopy.color.histograms import View, full_view
from dermoscopy.color.maps import ColorMaps, check_share
from dermoscopy.color.regions import check_percent
from dermoscopy.color.sparse import checked_rows, median_area, stack
from dermoscopy.features.family import Feature
from dermoscopy.models.base import LesionClassifier, Purpose
from dermoscopy.models.network import Network, balanced_cutoff, best_cutoff
from dermoscopy.models.samples import Sample, paper_sample
from dermoscopy.reading.lesion import Lesion

FEATURE_SETS = ("D", "R", "gamma", "pi", "D+gamma", "R+pi", "D+R+gamma")


def columns_of(feature_set: str, n_basis: int) -> list[int]:
    """Where a feature set's columns are among those of `ColorMaps.features`."""
    half = 1 + 2 * n_basis
    parts = {"D": [0], "gamma": range(1, half), "R": [half], "pi": range(half + 1, 2 * half)}
    return [column for part in feature_set.split("+") for column in parts[part]]


class Rule(NamedTuple):
    """The decision on one feature set: a threshold on D, on R, or on a network's output."""

    feature_set: str
    threshold: float
    network: Network | None = None

    @classmethod
    def fit(cls, feature_set: str, features: Floats, melanoma: Mask, rng: Generator) -> "Rule":
        if feature_set == "D":
            return cls("D", balanced_cutoff(features[:, 0], melanoma, np.arange(101.0)))
        if feature_set == "R":
            ratios = -features[:, 0]
            return cls("R", -balanced_cutoff(ratios, melanoma, np.unique(ratios)))
        network = Network.fit(features, melanoma, rng)
        return cls(feature_set, best_cutoff(expit(network.log_odds(features)), melanoma), network)

    def scores(self, features: Floats) -> Floats:
        if self.network:
            return np.asarray(expit(self.network.log_odds(features)))
        return 1 - features[:, 0] if self.feature_set == "R" else features[:, 0].copy()

    @property
    def cutoff(self) -> float:
        return 1 - self.threshold if self.feature_set == "R" else self.threshold


class BasisFunctionClassifier(LesionClassifier):
    """The paper's classifier, on lesions or on sparse histograms computed beforehand.

    Parameters
    ----------
    features : {"D", "R", "gamma", "pi", "D+gamma", "R+pi", "D+R+gamma"}
        D and R alone are threshold rules, which have scores but no `predict_proba`.
        The other sets feed the network.
    boundary_percent, alpha, basis, pos_label, n_jobs
        As for `BasisFeatureExtractor`.
    random_state : int or None
        Seeds the network.

    Attributes
    ----------
    threshold_ : float
        Melanoma is D >= threshold_, R <= threshold_, or a probability >= threshold_.

    Examples
    --------
    >>> from dermoscopy import make_lesions
    >>> data = make_lesions(20, random_state=0)
    >>> BasisFunctionClassifier().fit(data.lesions, data.target).predict_proba(data.lesions).shape
    (20, 2)
    """

    method = "paper"
    maps_: ColorMaps

    def __init__(
        self,
        features: str = "D+R+gamma",
        *,
        boundary_percent: float = 50,
        alpha: float = 0.1,
        basis: ArrayLike | None = None,
        pos_label: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.features = features
        self.boundary_percent = boundary_percent
        self.alpha = alpha
        self.basis = basis
        self.pos_label = pos_label
        self.random_state = random_state
        self.n_jobs = n_jobs

    def reader(self, purpose: Purpose) -> Callable[[Lesion], Sample]:
        if self.features not in FEATURE_SETS:
            raise ValueError(f"features must be one of {FEATURE_SETS}, not {self.features!r}")
        check_percent(self.boundary_percent)
        check_share("alpha", self.alpha)
        return functools.partial(paper_sample, self.boundary_percent, purpose != "score")

    def view(self, lesion: Lesion) -> tuple[View, Sample]:
        view = full_view(lesion)
        return view, Sample(histogram=region_histogram(*view, self.boundary_percent))

    def _precomputed(self, X: Any) -> list[Sample] | None:
        if not sparse.issparse(X):
            return None
        starts, columns, counts = checked_rows(X)
        if len(starts) < 2:
            raise ValueError("expected at least one histogram")
        spans = map(slice, starts[:-1], starts[1:])
        return [Sample(histogram=Histogram(columns[span], counts[span], 0)) for span in spans]

    def _fit(self, samples: Sequence[Sample], melanoma: Mask, groups: Integers) -> Floats:
        histograms = [sample.histogram for sample in samples if sample.histogram]
        self.image_area_ = median_area(histograms)
        rows, basis = stack(histograms, self.image_area_), checked_basis(self.basis)
        self.maps_ = ColorMaps.fit(rows, melanoma, self.alpha, basis)
        features = self.maps_.features(rows)[:, columns_of(self.features, len(basis))]
        rng = np.random.default_rng(self._seed())
        self.rule_ = Rule.fit(self.features, features, melanoma, rng)
        return features

    @property
    def threshold_(self) -> float:
        return self.rule_.threshold

    @threshold_.setter
    def threshold_(self, value: float) -> None:
        self.rule_ = self.rule_._replace(threshold=float(value))

    @property
    def cutoff(self) -> float:
        return self.rule_.cutoff

    @property
    def score_name(self) -> str:
        return {"D": "D", "R": "1 - R"}.get(self.features, "probability")

    @property
    def _columns(self) -> list[int]:
        return columns_of(self.rule_.feature_set, len(self.maps_.basis))

    def feature_table(self, samples: Sequence[Sample]) -> Floats:
        histograms = [sample.histogram for sample in samples if sample.histogram]
        features = self.maps_.features(stack(histograms, self.image_area_))
        return np.ascontiguousarray(features[:, self._columns])

    def score_table(self, features: Floats) -> Floats:
        return self.rule_.scores(features)

    def explain_table(self, features: Floats) -> tuple[Floats, float]:
        if self.rule_.network:
            return self.rule_.network.contributions(features)
        return self.rule_.scores(features)[:, None] - self.cutoff, self.cutoff

    def definitions(self) -> list[Feature]:
        n, texts = len(self.maps_.basis), []
        ratios = {
            "melanoma": "100 x pixels in melanoma bins / pixels",
            "non-melanoma": "pixels past the alpha cut / pixels with membership",
        }
        for kind, ratio in ratios.items():
            texts.append((ratio, f"How much of the boundary region has {kind} colours"))
            texts += [
                (f"sum of W{k} x {term}", f"{quality} of the {kind} colours' brightness, by W{k}")
                for term, quality in (("h(i)", "Distribution"), ("|h(i) - h(i-1)|", "Unevenness"))
                for k in range(1, n + 1)
            ]
        names = self.maps_.names
        return [Feature(names[column], "colour", *texts[column]) for column in self._columns]
