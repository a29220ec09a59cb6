"""The paper's two colour maps, and the features that they give a histogram."""

import functools
import math
import numbers
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from dermoscopy._kernels import colormap as kernel
from dermoscopy._types import Array, Floats, Mask
from dermoscopy.color.basis import correlate
from dermoscopy.color.binning import BINS, LEVELS
from dermoscopy.color.sparse import Rows

MELANOMA_BIN, BENIGN_BIN = 1, -1
POPULATED_SHARE, LABEL_ROUNDS = 0.00125, 10
TOP_SHARE, MEMBERSHIP_ROUNDS = 0.05, 3


def check_share(name: str, value: float) -> None:
    if not (isinstance(value, numbers.Real) and 0 < value <= 1):
        raise ValueError(f"{name} must be above 0 and at most 1, not {value!r}")


def _grow(cube: Array, seen: NDArray[np.int32], rounds: int) -> None:
    if not (isinstance(rounds, numbers.Integral) and 0 <= rounds <= 1000):
        raise ValueError(f"rounds must be a whole number in 0..1000, not {rounds!r}")
    kernel.grow(cube, seen, rounds, np.empty(3 * LEVELS**2, cube.dtype))


def fit_labels(
    rows: Rows, melanoma: Mask, share: float = POPULATED_SHARE, rounds: int = LABEL_ROUNDS
) -> NDArray[np.int8]:
    """Label each bin by the class that populates it more often, then extrapolate."""
    check_share("populated_share", share)
    votes, (seen, scratch) = np.zeros((BINS, 2), np.int32), np.empty((2, BINS), np.int32)
    # A count of exactly that share must pass, however the counts were scaled.
    share *= 1 - 1e-12
    n = kernel.count_populated(*rows, melanoma.view(np.uint8), share, votes, seen, scratch)
    labels, melanomas = np.zeros(BINS, np.int8), int(melanoma.sum())
    kernel.label_bins(votes, seen[:n], len(melanoma) - melanomas, melanomas, labels)
    _grow(labels, seen[:n], rounds)
    return labels


def fit_membership(
    rows: Rows, melanoma: Mask, share: float = TOP_SHARE, rounds: int = MEMBERSHIP_ROUNDS
) -> Floats:
    """Each bin's membership of the benign colours, aggregated into the empty bins."""
    check_share("top_share", share)
    membership, seen = np.zeros(BINS), np.empty(BINS, np.int32)
    seen = seen[: kernel.sum_rows(*rows, (~melanoma).view(np.uint8), membership, seen)]
    if not len(seen):
        raise ValueError("the histograms of the lesions other than melanoma are all empty")
    totals, rank = membership[seen], math.ceil(len(seen) * Fraction(str(share)))
    membership[seen] = np.minimum(totals / np.partition(totals, -rank)[-rank], 1)
    _grow(membership, seen, rounds)
    return membership


def bin_kinds(membership: Floats, alpha: float) -> NDArray[np.uint8]:
    """0 for bins without membership, 1 for those below the alpha cut, and 2 for the rest."""
    check_share("alpha", alpha)
    kinds = (membership > 0).view(np.uint8)
    kinds += membership >= alpha
    return kinds


def luminance_by_kind(rows: Rows, kinds: NDArray[np.uint8], n_kinds: int) -> Floats:
    """For each row and each kind of bin, the pixel count at each luminance."""
    out = np.zeros((rows.n_rows, n_kinds, LEVELS))
    kernel.luminance_histograms(*rows, kinds, out)
    return out


def features_of(chosen: Floats, total: Floats, unit: float, basis: Floats) -> Floats:
    """The chosen pixels' share of `total`, in `unit`s (0 of nothing), then the correlations."""
    share = np.divide(unit * chosen.sum(axis=1), total, np.zeros(len(total)), where=total > 0)
    return np.column_stack([share, correlate(chosen, basis)])


def feature_names(ratio: str, histogram: str, basis: Floats) -> list[str]:
    return [ratio, *(f"{histogram}_f{k + 1}" for k in range(2 * len(basis)))]


@dataclass(eq=False)
class ColorMaps:
    """Both maps with their alpha cut and basis, applied in one pass."""

    labels: NDArray[np.int8]
    membership: Floats
    alpha: float
    basis: Floats

    @classmethod
    def fit(cls, rows: Rows, melanoma: Mask, alpha: float, basis: Floats) -> "ColorMaps":
        check_share("alpha", alpha)
        return cls(fit_labels(rows, melanoma), fit_membership(rows, melanoma), alpha, basis)

    @functools.cached_property
    def _kinds(self) -> NDArray[np.uint8]:
        melanoma = (self.labels == MELANOMA_BIN).view(np.uint8)
        return bin_kinds(self.membership, self.alpha) + 3 * melanoma

    def luminance(self, rows: Rows) -> tuple[Floats, Floats, Floats]:
        """The histograms Gamma and Pi, and the pixel counts by kind of membership."""
        counts = luminance_by_kind(rows, self._kinds, 6)
        by_membership = counts[:, :3] + counts[:, 3:]
        return counts[:, 3:].sum(axis=1), by_membership[:, 2], by_membership.sum(axis=2)

    def features(self, rows: Rows) -> Floats:
        """D and Gamma's correlations, then R and Pi's."""
        return rows.by_blocks(self._features)

    def _features(self, rows: Rows) -> Floats:
        gamma, pi, pixels = self.luminance(rows)
        return np.hstack(
            [
                features_of(gamma, pixels.sum(axis=1), 100, self.basis),
                features_of(pi, pixels[:, 1:].sum(axis=1), 1, self.basis),
            ]
        )

    @property
    def names(self) -> list[str]:
        return feature_names("D", "gamma", self.basis) + feature_names("R", "pi", self.basis)
