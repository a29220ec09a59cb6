"""What this package's estimators tell scikit-learn about themselves."""

from typing import Any

from sklearn.base import BaseEstimator


class Estimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose input is lesions or sparse histograms, not a dense table."""

    _needs_labels = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.target_tags.required = self._needs_labels
        tags.requires_fit = self._needs_labels
        return tags
