"""The named features as a transformer."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from sklearn.base import TransformerMixin

from dermoscopy._estimator import Estimator
from dermoscopy._parallel import run_each
from dermoscopy._types import Array, Floats
from dermoscopy.features.catalog import FEATURES, lesion_features
from dermoscopy.features.family import Feature
from dermoscopy.reading.lesion import LesionLike


class LesionFeatureExtractor(TransformerMixin, Estimator):  # type: ignore[misc]
    """Turn lesions into named features of asymmetry, border, colour and structure.

    Needs no fitting.

    Parameters
    ----------
    n_jobs : int, optional
        Images read at once. None means one, unless joblib is configured; -1 means all cores.

    Examples
    --------
    >>> LesionFeatureExtractor().definitions()[0].meaning
    'How elongated the pigment is'
    """

    _needs_labels = False

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[LesionLike], y: object = None) -> Self:
        return self

    def transform(self, X: Iterable[LesionLike]) -> Floats:
        return np.array(run_each(lesion_features, X, self.n_jobs))

    def get_feature_names_out(self, input_features: object = None) -> Array:
        return np.array([feature.name for feature in FEATURES], object)

    def definitions(self) -> list[Feature]:
        """Each column's name, category, formula and meaning."""
        return list(FEATURES)
