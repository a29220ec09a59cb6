"""Pictures of an evaluation and of a reproduction."""

import numpy as np
from matplotlib.axes import Axes

from dermoscopy.evaluation.metrics import GRID, calibration_bins
from dermoscopy.evaluation.protocol import Reproduction
from dermoscopy.evaluation.scoring import Evaluation
from dermoscopy.plots.axes import prepare
from dermoscopy.reports.pictures import MELANOMA_COLOR, OTHER_COLOR

_UNIT_SQUARE = {"xlim": (0, 1), "ylim": (0, 1.01)}


def _curve(ax: Axes, evaluation: Evaluation, curve: str, figure: str, label: str) -> None:
    low, high = evaluation.metrics[f"{figure}_ci"]
    text = f"{label} {evaluation.metrics[figure]:.3f} ({low:.3f} to {high:.3f})"
    ax.plot(GRID, evaluation.curves[curve], color=OTHER_COLOR, label=text)
    below, above = evaluation.curves[f"{curve}_ci"]
    ax.fill_between(GRID, below, above, color=OTHER_COLOR, alpha=0.2, label="95% interval")


def plot_roc(evaluation: Evaluation, *, ax: Axes | None = None) -> Axes:
    """The ROC curve with its interval, and the point at the threshold."""
    ax = prepare(ax, xlabel="1 - specificity", ylabel="Sensitivity", **_UNIT_SQUARE)
    _curve(ax, evaluation, "roc", "auc", "AUC")
    point = 1 - evaluation.metrics["specificity"], evaluation.metrics["sensitivity"]
    ax.plot(*point, "o", color=MELANOMA_COLOR, label="At the threshold")
    ax.plot([0, 1], [0, 1], ":", color="grey")
    ax.legend(frameon=False, loc="lower right", fontsize="small")
    return ax


def plot_precision_recall(evaluation: Evaluation, *, ax: Axes | None = None) -> Axes:
    """Precision against recall with its interval."""
    ax = prepare(ax, xlabel="Recall (sensitivity)", ylabel="Precision", **_UNIT_SQUARE)
    _curve(ax, evaluation, "precision", "average_precision", "Average")
    ax.axhline(evaluation.data.target.mean(), linestyle=":", color="grey", label="Prevalence")
    ax.legend(frameon=False, fontsize="small")
    return ax


def plot_calibration(evaluation: Evaluation, *, ax: Axes | None = None) -> Axes:
    """The share of melanomas against the mean probability, in bins of equally many images."""
    if evaluation.model.score_name != "probability":
        raise ValueError("the paper's threshold rules give no probabilities to calibrate")
    ax = prepare(ax, xlabel="Mean probability", ylabel="Share of melanomas", **_UNIT_SQUARE)
    bins = np.unique(calibration_bins(evaluation.scores), return_inverse=True)[1]
    stated, found = (
        np.bincount(bins, values) / np.bincount(bins)
        for values in (evaluation.scores, evaluation.data.target)
    )
    ax.plot([0, 1], [0, 1], ":", color="grey")
    ax.plot(stated, found, "o-", color=OTHER_COLOR, clip_on=False)
    return ax


def plot_confusion(evaluation: Evaluation, *, ax: Axes | None = None) -> Axes:
    """Counts by diagnosis and by side of the threshold."""
    counts = np.bincount(2 * evaluation.data.target + evaluation.above, minlength=4).reshape(2, 2)
    shares = counts / counts.sum(axis=1, keepdims=True)
    ax = prepare(ax)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    ax.set_xticks([0, 1], ["Below threshold", "Above threshold"])
    ax.set_yticks([0, 1], ["Other", "Melanoma"])
    for (row, column), share in np.ndenumerate(shares):
        text, color = f"{counts[row, column]}\n{share:.0%}", "white" if share > 0.6 else "black"
        ax.text(column, row, text, ha="center", va="center", color=color)
    return ax


def plot_reproduction(
    reproduction: Reproduction, *, boundary_percent: int = 50, ax: Axes | None = None
) -> Axes:
    """The rates of each row of the tables for one region, beside the paper's."""
    rows = [r for r in reproduction.results if r.boundary_percent == boundary_percent][::-1]
    ax = prepare(
        ax, xlabel=f"Test rate in %, {boundary_percent}% region; bars are 1 sd over trials"
    )
    places = np.arange(len(rows))
    for name, color, shift in (("tp", MELANOMA_COLOR, 0.17), ("tn", OTHER_COLOR, -0.17)):
        ours, spread, paper = (
            [getattr(row, field) for row in rows] for field in (name, f"{name}_sd", f"paper_{name}")
        )
        marker = "o" if name == "tp" else "s"
        ax.errorbar(ours, places + shift, xerr=spread, fmt=marker, color=color, label=name)
        ax.plot(paper, places + shift, marker, color=color, mfc="none", label=f"paper's {name}")
    ax.set_yticks(places, [r.features + (f", alpha {r.alpha:g}" if r.alpha else "") for r in rows])
    ax.legend(frameon=False, ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1))
    return ax
