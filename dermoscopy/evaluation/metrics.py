"""Figures of merit, with intervals from resampling whole lesions."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from dermoscopy._types import Array, Floats, Integers, Mask

RESAMPLES = 1000
#: Where curves are sampled: false positive rates for ROC, recalls for precision.
GRID = np.linspace(0, 1, 201)
Figures = dict[str, Any]


class Ranking:
    """Scores sorted once, so that any weighting of the images can be judged quickly."""

    def __init__(self, melanoma: Mask, scores: Floats) -> None:
        self._order = np.argsort(-scores, kind="stable")
        self._melanoma = melanoma[self._order]
        self._last_of_tie = np.append(np.diff(scores[self._order]) != 0, True)

    def _counts(self, weights: Floats) -> tuple[Floats, Floats]:
        ordered = weights[self._order]
        found = np.append(0, (ordered * self._melanoma).cumsum()[self._last_of_tie])
        return found, np.append(0, ordered.cumsum()[self._last_of_tie]) - found

    def auc(self, weights: Floats) -> float:
        tp, fp = self._counts(weights)
        return float(np.trapezoid(tp, fp) / (tp[-1] * fp[-1]))

    def figures(self, weights: Floats) -> Figures:
        tp, fp = self._counts(weights)
        recall, alarm, precision = tp / tp[-1], fp / fp[-1], tp / np.maximum(tp + fp, 1e-12)
        return {
            "auc": np.trapezoid(recall, alarm),
            "average_precision": (np.diff(recall) * precision[1:]).sum(),
            "specificity_at_95_sensitivity": 1 - alarm[np.searchsorted(recall, 0.95 - 1e-12)],
            "roc": np.interp(GRID, alarm, recall),
            "precision": precision[np.searchsorted(recall, GRID.clip(1e-9))],
        }


def _resamples(groups: Integers, seed: int) -> Iterator[Floats]:
    codes = np.unique(groups, return_inverse=True)[1]
    rng, n = np.random.default_rng(seed), codes.max() + 1
    for _ in range(RESAMPLES):
        yield np.bincount(rng.integers(n, size=n), minlength=n)[codes].astype(float)


def with_intervals(
    figures: Callable[[Floats], Figures], melanoma: Mask, groups: Integers, seed: int
) -> Figures:
    """Each figure, and under `<name>_ci` its 95% percentile interval."""
    both = melanoma.any() and not melanoma.all()
    draws = [
        figures(weights)
        for weights in _resamples(groups, seed)
        if not both or 0 < weights[melanoma].sum() < weights.sum()
    ]
    result = {}
    for name, value in figures(np.ones(len(melanoma))).items():
        result[name] = np.asarray(value).tolist()
        result[f"{name}_ci"] = np.percentile([d[name] for d in draws], [2.5, 97.5], axis=0).tolist()
    return result


def calibration_bins(probabilities: Floats) -> Array:
    """Up to ten bins of equally many images, by probability."""
    count = int(np.clip(len(probabilities) // 20, 1, 10))
    return np.searchsorted(np.quantile(probabilities, np.arange(1, count) / count), probabilities)


def judge(
    melanoma: Mask, scores: Floats, above: Mask, groups: Integers, *, calibrated: bool, seed: int
) -> Figures:
    """All figures that these images allow. With one class, that is only its rate."""
    ranking, bins = Ranking(melanoma, scores), calibration_bins(scores)
    sides = {"sensitivity": (melanoma, above), "specificity": (~melanoma, ~above)}

    def figures(weights: Floats) -> Figures:
        found = {
            name: weights[side & right].sum() / weights[side].sum()
            for name, (side, right) in sides.items()
            if side.any()
        }
        if len(found) == 2:
            found = ranking.figures(weights) | found
        if calibrated:
            errors = scores - melanoma
            found["brier_score"] = np.average(errors**2, weights=weights)
            gaps = np.abs(np.bincount(bins, errors * weights))
            found["calibration_error"] = gaps.sum() / weights.sum()
        return found

    counts = {"images": len(melanoma), "melanomas": int(melanoma.sum())}
    return counts | with_intervals(figures, melanoma, groups, seed)


def rival(melanoma: Mask, ours: Floats, theirs: Floats, groups: Integers, seed: int) -> Figures:
    """Another score's AUC on the same images, and our lead over it with a paired interval."""
    first, second = Ranking(melanoma, ours), Ranking(melanoma, theirs)

    def figures(weights: Floats) -> Figures:
        auc = second.auc(weights)
        return {"auc": auc, "auc_difference": first.auc(weights) - auc}

    return {"images": len(melanoma)} | with_intervals(figures, melanoma, groups, seed)
