"""Transformers from lesions to the paper's histograms and features."""

import functools
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from dermoscopy._estimator import Estimator
from dermoscopy._parallel import run_each
from dermoscopy._types import Array, Floats
from dermoscopy.color.basis import checked_basis
from dermoscopy.color.binning import Histogram
from dermoscopy.color.histograms import lesion_histograms
from dermoscopy.color.maps import ColorMaps
from dermoscopy.color.regions import check_percent
from dermoscopy.color.sparse import median_area, stack
from dermoscopy.reading.lesion import LesionLike
from dermoscopy.reading.targets import read_target


def _histograms(
    lesions: Iterable[LesionLike], percent: float, n_jobs: int | None
) -> list[Histogram]:
    check_percent(percent)
    job = functools.partial(lesion_histograms, [percent])
    return [histogram for (histogram,) in run_each(job, lesions, n_jobs)]


class RelativeColorHistogram(TransformerMixin, Estimator):  # type: ignore[misc]
    """Turn lesions into a SciPy CSR array of n x 128**3 pixel counts. Needs no fitting.

    Parameters
    ----------
    boundary_percent : float
        The share of each lesion, from its border inward, that is counted.
    n_jobs : int, optional
        Images read at once. None means one, unless joblib is configured; -1 means all cores.

    Examples
    --------
    >>> from dermoscopy import make_lesions
    >>> RelativeColorHistogram().transform(make_lesions(3, random_state=0).lesions).shape
    (3, 2097152)
    """

    _needs_labels = False

    def __init__(self, boundary_percent: float = 50, *, n_jobs: int | None = None) -> None:
        self.boundary_percent = boundary_percent
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[LesionLike], y: object = None) -> Self:
        check_percent(self.boundary_percent)
        return self

    def transform(self, X: Iterable[LesionLike]) -> Any:
        return stack(_histograms(X, self.boundary_percent, self.n_jobs)).matrix()


class BasisFeatureExtractor(TransformerMixin, Estimator):  # type: ignore[misc]
    """Turn lesions into the paper's 26 features: D, Gamma's 12, R and Pi's 12.

    Counts are scaled to the median area of the training images.

    Parameters
    ----------
    boundary_percent, n_jobs
        As for `RelativeColorHistogram`.
    alpha, basis, pos_label
        As for `FuzzyColorMapper`.
    """

    def __init__(
        self,
        boundary_percent: float = 50,
        alpha: float = 0.1,
        *,
        basis: ArrayLike | None = None,
        pos_label: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.boundary_percent = boundary_percent
        self.alpha = alpha
        self.basis = basis
        self.pos_label = pos_label
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[LesionLike], y: ArrayLike | None = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Iterable[LesionLike], y: ArrayLike | None = None) -> Floats:
        """Fit and transform, reading each image once."""
        basis = checked_basis(self.basis)
        histograms = _histograms(X, self.boundary_percent, self.n_jobs)
        melanoma = read_target(y, len(histograms), self.pos_label).melanoma
        area = median_area(histograms)
        rows = stack(histograms, area)
        self.maps_, self.image_area_ = ColorMaps.fit(rows, melanoma, self.alpha, basis), area
        return self.maps_.features(rows)

    def transform(self, X: Iterable[LesionLike]) -> Floats:
        check_is_fitted(self)
        histograms = _histograms(X, self.boundary_percent, self.n_jobs)
        return self.maps_.features(stack(histograms, self.image_area_))

    def get_feature_names_out(self, input_features: object = None) -> Array:
        check_is_fitted(self)
        return np.array(self.maps_.names, object)
