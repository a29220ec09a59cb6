"""The default classifier, on the named features."""

import functools
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import expit, logit

from dermoscopy._types import Floats, Integers, Mask
from dermoscopy.color.basis import basis_functions
from dermoscopy.color.binning import region_histogram
from dermoscopy.color.histograms import View
from dermoscopy.color.maps import ColorMaps, check_share
from dermoscopy.color.sparse import median_area, stack
from dermoscopy.features.catalog import FEATURES, named_features
from dermoscopy.features.family import Feature
from dermoscopy.features.perturb import COPY_WEIGHTS
from dermoscopy.features.view import view_of
from dermoscopy.models.additive import Additive, fit_additive, platt
from dermoscopy.models.base import LesionClassifier, Purpose
from dermoscopy.models.folds import grouped_folds
from dermoscopy.models.samples import SHOWN_PERCENT, Sample, named_sample
from dermoscopy.reading.lesion import Lesion

_INNER_FOLDS = 5


class MelanomaClassifier(LesionClassifier):
    """An additive model of the named features, calibrated and thresholded out of fold.

    It takes lesions, or the table that `LesionFeatureExtractor` gives. The first three
    parameters can be changed on a fitted model.

    Parameters
    ----------
    sensitivity : float
        The share of the training melanomas that the threshold catches, out of fold.
    threshold : float, optional
        A probability to use as the threshold instead.
    prevalence : float, optional
        The share of melanomas that probabilities assume. By default, that of the training set.
    regularization : float
        The strength of the ridge penalty.
    invariance : float
        The penalty on scoring a lesion differently when it is reframed, recoloured,
        recompressed or outlined anew. It needs lesions; a table of features has no copies.
    pos_label : optional
        The melanoma label, where it is neither the greater number nor a name for melanoma.
    random_state : int or None
        Seeds the inner folds and the perturbed copies.
    n_jobs : int, optional
        Images read at once. None means one, unless joblib is configured; -1 means all cores.

    Attributes
    ----------
    threshold_ : float
        The probability from which `predict` says melanoma.
    prevalence_ : float
        The share of melanomas that the probabilities assume.

    Examples
    --------
    >>> from dermoscopy import make_lesions
    >>> data = make_lesions(20, random_state=0)
    >>> model = MelanomaClassifier().fit(data.lesions, data.target)
    >>> model.prevalence_
    0.4
    """

    method = "default"
    boundary_percent = SHOWN_PERCENT

    def __init__(
        self,
        *,
        sensitivity: float = 0.9,
        threshold: float | None = None,
        prevalence: float | None = None,
        regularization: float = 40.0,
        invariance: float = 1.0,
        pos_label: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.sensitivity = sensitivity
        self.threshold = threshold
        self.prevalence = prevalence
        self.regularization = regularization
        self.invariance = invariance
        self.pos_label = pos_label
        self.random_state = random_state
        self.n_jobs = n_jobs

    def reader(self, purpose: Purpose) -> Callable[[Lesion], Sample]:
        check_share("sensitivity", self.sensitivity)
        limits = {
            "threshold": (0.5 if self.threshold is None else self.threshold, 0, 1),
            "prevalence": (0.5 if self.prevalence is None else self.prevalence, 1e-6, 1 - 1e-6),
            "regularization": (self.regularization, 1e-6, 1e9),
            "invariance": (self.invariance, 0, 1e3),
        }
        for name, (value, low, high) in limits.items():
            if not (isinstance(value, numbers.Real) and low <= value <= high):
                raise ValueError(f"{name} must lie in {low:g}..{high:g}, not {value!r}")
        seed = self._seed() if purpose == "train" else None
        return functools.partial(named_sample, seed, purpose != "score")

    def view(self, lesion: Lesion) -> tuple[View, Sample]:
        view = view_of(lesion, *lesion.read())
        return view, Sample(named_features(view), region_histogram(*view, SHOWN_PERCENT))

    def _precomputed(self, X: Any) -> list[Sample] | None:
        if getattr(X, "ndim", 0) != 2:
            return None
        names = [feature.name for feature in FEATURES]
        if X.shape[1] != len(names) or not len(X) or list(getattr(X, "columns", names)) != names:
            raise ValueError(f"expected lesions, or LesionFeatureExtractor's {len(names)} columns")
        table = np.asarray(X, dtype=float)
        if not np.isfinite(table).all():
            raise ValueError("the features hold NaN or infinity")
        return [Sample(row) for row in table]

    def _fit(self, samples: Sequence[Sample], melanoma: Mask, groups: Integers) -> Floats:
        features = self.feature_table(samples)
        copies = np.array([() if s.copies is None else s.copies for s in samples], np.float32)
        copies = copies.reshape(len(samples), -1, len(FEATURES))

        def fit(rows: Mask) -> Additive:
            penalties = self.regularization, self.invariance * np.array(COPY_WEIGHTS)
            return fit_additive(features[rows], copies[rows], melanoma[rows], *penalties)

        folds = grouped_folds(melanoma, groups, _INNER_FOLDS, self._seed())
        held_out = np.empty(len(samples))
        for fold in np.unique(folds):
            held_out[folds == fold] = fit(folds != fold).log_odds(features[folds == fold])
        gain, shift = platt(held_out, melanoma)
        self.additive_ = fit(folds >= 0).recalibrated(gain, shift)
        self.melanoma_log_odds_ = np.sort(gain * held_out[melanoma] + shift)

        # The paper's colour maps add nothing to the score. Reports show them beside it.
        self.maps_ = self.image_area_ = None
        if histograms := [sample.histogram for sample in samples if sample.histogram]:
            self.image_area_ = median_area(histograms)
            rows = stack(histograms, self.image_area_)
            self.maps_ = ColorMaps.fit(rows, melanoma, 0.1, basis_functions())
        return features

    @property
    def prevalence_(self) -> float:
        return self.prevalence or self._training_prevalence

    @property
    def _training_prevalence(self) -> float:
        return float(self.class_counts_[1] / self.class_counts_.sum())

    @property
    def _shift(self) -> float:
        return float(logit(self.prevalence_) - logit(self._training_prevalence))

    @property
    def threshold_(self) -> float:
        scores = self.melanoma_log_odds_
        if self.threshold is not None:
            return self.threshold
        missed = int((1 - self.sensitivity) * len(scores) + 1e-9)
        return float(expit(scores[min(missed, len(scores) - 1)] + self._shift))

    @threshold_.setter
    def threshold_(self, value: float) -> None:
        self.threshold = float(value)

    def at_prevalence(self) -> Additive:
        """The fitted model for the stated prevalence."""
        return self.additive_._replace(baseline=self.additive_.baseline + self._shift)

    def feature_table(self, samples: Sequence[Sample]) -> Floats:
        return np.array([sample.features for sample in samples])

    def score_table(self, features: Floats) -> Floats:
        return self.at_prevalence().probabilities(features)

    def explain_table(self, features: Floats) -> tuple[Floats, float]:
        return self.additive_.contributions(features), self.at_prevalence().baseline

    def definitions(self) -> list[Feature]:
        return list(FEATURES)
