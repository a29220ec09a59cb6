"""What both classifiers share: reading lesions, labels, and the scikit-learn interface."""

import numbers
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Literal, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from dermoscopy._estimator import Estimator
from dermoscopy._parallel import run_each
from dermoscopy._types import Array, Floats, Integers, Mask, Pixels
from dermoscopy.color.histograms import View
from dermoscopy.color.maps import ColorMaps
from dermoscopy.features.family import Feature
from dermoscopy.models.fingerprint import as_table
from dermoscopy.models.samples import Sample
from dermoscopy.reading.lesion import Lesion
from dermoscopy.reading.targets import read_target

Purpose: TypeAlias = Literal["score", "test", "train"]
#: Where each feature's distribution over the training lesions is recorded.
QUANTILES = np.linspace(0, 1, 21)
_Method = TypeVar("_Method")


def _if_probabilities(method: _Method) -> _Method:
    return available_if(lambda self: self.score_name == "probability")(method)


class LesionClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """A classifier that calls a lesion melanoma when its score reaches a cutoff."""

    method: ClassVar[str]
    boundary_percent: float
    pos_label: Any
    random_state: Any
    n_jobs: int | None

    classes_: Array
    melanoma_index_: int
    class_counts_: Integers  # others, then melanomas
    feature_quantiles_: Floats  # others and melanomas x quantiles x features
    fingerprints_: Pixels
    maps_: ColorMaps | None
    image_area_: float | None

    # What each classifier provides.

    def reader(self, purpose: Purpose) -> Callable[[Lesion], Sample]:
        """Check the parameters, and return a picklable job that measures one lesion."""
        raise NotImplementedError

    def view(self, lesion: Lesion) -> tuple[View, Sample]:
        """The pixels that the model sees, and a sample that includes their histogram."""
        raise NotImplementedError

    def definitions(self) -> list[Feature]:
        """The name, category, formula and meaning of each feature that the model uses."""
        raise NotImplementedError

    def feature_table(self, samples: Sequence[Sample]) -> Floats:
        raise NotImplementedError

    def score_table(self, features: Floats) -> Floats:
        raise NotImplementedError

    def explain_table(self, features: Floats) -> tuple[Floats, float]:
        """Each feature's contribution, and the baseline that they add to."""
        raise NotImplementedError

    @property
    def threshold_(self) -> float:
        raise NotImplementedError

    @property
    def cutoff(self) -> float:
        """The threshold, on the scale of `melanoma_score`."""
        return self.threshold_

    @property
    def score_name(self) -> str:
        return "probability"

    def _precomputed(self, X: Any) -> list[Sample] | None:
        raise NotImplementedError

    def _fit(self, samples: Sequence[Sample], melanoma: Mask, groups: Integers) -> Floats:
        """Fit, and return the training features."""
        raise NotImplementedError

    # What follows from that.

    def _seed(self) -> int:
        if isinstance(self.random_state, numbers.Integral) and int(self.random_state) >= 0:
            return int(self.random_state) % 2**32
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _samples(self, X: Any, purpose: Purpose) -> list[Sample]:
        job = self.reader(purpose)
        if isinstance(X, list) and X and isinstance(X[0], Sample):
            return X
        return self._precomputed(X) or run_each(job, X, self.n_jobs)

    def _features(self, X: Any) -> Floats:
        check_is_fitted(self, "classes_")
        return self.feature_table(self._samples(X, "score"))

    def fit(self, X: Any, y: ArrayLike | None, groups: Iterable[Any] | None = None) -> Self:
        """Fit to lesions and their labels. `groups` overrides the lesions' own groups."""
        samples = self._samples(X, "train")
        melanoma, classes, index = read_target(y, len(samples), self.pos_label)
        names = [s.context and s.context.group for s in samples] if groups is None else list(groups)
        if len(names) != len(samples):
            raise ValueError(f"expected one group for each of {len(samples)} lesions")
        codes: dict[object, int] = {}
        keys = [object() if name is None else name for name in names]
        group_codes = np.array([codes.setdefault(key, len(codes)) for key in keys])
        features = self._fit(samples, melanoma, group_codes)
        sides = (features[~melanoma], features[melanoma])
        self.feature_quantiles_ = np.array([np.quantile(x, QUANTILES, axis=0) for x in sides])
        self.class_counts_ = np.array([len(side) for side in sides], np.int64)
        self.fingerprints_ = as_table(sorted(s.context.fingerprint for s in samples if s.context))
        self.classes_, self.melanoma_index_ = classes, index
        return self

    def melanoma_score(self, X: Any) -> Floats:
        """One number per lesion that grows with the signs of melanoma, whatever the labels."""
        return self.score_table(self._features(X))

    def predict(self, X: Any) -> Array:
        """The melanoma label where the score reaches the threshold, and otherwise the other."""
        above = self.melanoma_score(X) >= self.cutoff
        return np.asarray(self.classes_[(above == bool(self.melanoma_index_)).astype(int)])

    @_if_probabilities
    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, in the order of `classes_`."""
        score = self.melanoma_score(X)
        return np.column_stack([1 - score, score] if self.melanoma_index_ else [score, 1 - score])

    def decision_function(self, X: Any) -> Floats:
        """The score's distance from the threshold, positive toward `classes_[1]`."""
        margin = self.melanoma_score(X) - self.cutoff
        margin[margin == 0] = np.finfo(float).tiny  # the threshold itself counts as melanoma
        return margin if self.melanoma_index_ else -margin

    def contributions(self, X: Any) -> tuple[Floats, float]:
        """What each feature adds for each lesion, and the baseline.

        The baseline plus a row's sum is the log-odds of melanoma. For the paper's threshold
        rules it is `melanoma_score`. Columns follow `definitions()`.
        """
        return self.explain_table(self._features(X))

    def feature_effects(self) -> Floats:
        """Each feature's contribution at a low, a typical and a high value, the rest typical.

        Low and high are the outer of the two training classes' 5th and 95th percentiles.
        """
        check_is_fitted(self)
        pooled = self.feature_quantiles_[:, 1:-1]
        low, typical, high = (
            pooled.min(axis=(0, 1)),
            np.median(pooled, axis=(0, 1)),
            pooled.max(axis=(0, 1)),
        )
        alone = np.eye(len(typical), dtype=bool)
        tables = (np.where(alone, level, typical) for level in (low, typical, high))
        return np.column_stack([self.explain_table(table)[0].diagonal() for table in tables])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
