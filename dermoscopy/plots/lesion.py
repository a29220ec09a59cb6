"""Pictures of one lesion's explanation."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap

from dermoscopy._types import Pixels
from dermoscopy.plots.axes import prepare
from dermoscopy.reports.explanation import Explanation
from dermoscopy.reports.pictures import MELANOMA_COLOR, MEMBERSHIP_COLORS, OTHER_COLOR

NO_MAPS = "the model has no colour maps, since it was fitted on a table of features"


def _show(picture: Pixels | None, title: str, ax: Axes | None) -> Axes:
    if picture is None:
        raise ValueError(NO_MAPS)
    ax = prepare(ax, title=title)
    ax.imshow(picture)
    ax.set_axis_off()
    return ax


def plot_border(explanation: Explanation, *, ax: Axes | None = None) -> Axes:
    """The image with the lesion's border."""
    return _show(explanation.pictures.border, f"Border ({explanation.mask_source})", ax)


def plot_regions(explanation: Explanation, *, ax: Axes | None = None) -> Axes:
    """The boundary region, and the skin that gave the reference colour."""
    return _show(explanation.pictures.regions, "Boundary region (yellow), skin (blue)", ax)


def plot_melanoma_colors(explanation: Explanation, *, ax: Axes | None = None) -> Axes:
    """The boundary region's pixels whose colours are labelled melanoma."""
    return _show(explanation.pictures.melanoma_colors, "Melanoma colours", ax)


def plot_membership(explanation: Explanation, *, ax: Axes | None = None) -> Axes:
    """Each pixel's membership of the colours of lesions other than melanoma."""
    ax = _show(explanation.pictures.membership, "Membership of other lesions' colours", ax)
    ramp = LinearSegmentedColormap.from_list("membership", MEMBERSHIP_COLORS)
    ax.figure.colorbar(ScalarMappable(cmap=ramp), ax=ax, shrink=0.6)
    return ax


def plot_luminance(explanation: Explanation, *, ax: Axes | None = None) -> Axes:
    """The two luminance histograms, as in the paper's Figures 5 and 6."""
    if explanation.gamma is None or explanation.pi is None:
        raise ValueError(NO_MAPS)
    ax = prepare(ax, xlabel="Luminance relative to the skin", ylabel="Pixels")
    edges = np.arange(-63.5, 65)
    ax.stairs(explanation.gamma, edges, fill=True, color=MELANOMA_COLOR, label="Melanoma colours")
    ax.stairs(explanation.pi, edges, color=OTHER_COLOR, linewidth=2, label="Other lesions' colours")
    ax.legend(frameon=False)
    return ax


def plot_score(explanation: Explanation, *, ax: Axes | None = None) -> Axes:
    """The score against the threshold."""
    top = 100 if explanation.score_name == "D" else 1
    label = f"{explanation.score_name} (research use only; not a medical device)"
    ax = prepare(ax, xlim=(0, top), ylim=(-1, 1), yticks=[], xlabel=label)
    above = explanation.score >= explanation.threshold
    ax.barh(0, explanation.score, color=MELANOMA_COLOR if above else OTHER_COLOR)
    ax.axvline(explanation.threshold, color="black", linestyle="--", label="Threshold")
    ax.set_title(f"{explanation.score:.3f}, {explanation.prediction}")
    ax.legend(frameon=False)
    return ax


def plot_contributions(explanation: Explanation, *, top: int = 8, ax: Axes | None = None) -> Axes:
    """The features that moved the score most."""
    reasons = explanation.reasons[:top][::-1]
    ax = prepare(ax, xlabel="Contribution toward melanoma")
    values = [reason.contribution for reason in reasons]
    labels = [textwrap.fill(reason.feature.meaning, 38) for reason in reasons]
    colors = [MELANOMA_COLOR if value > 0 else OTHER_COLOR for value in values]
    ax.barh(range(len(values)), values, color=colors)
    ax.set_yticks(range(len(values)), labels, fontsize="small")
    ax.axvline(0, color="black", linewidth=0.8)
    return ax
