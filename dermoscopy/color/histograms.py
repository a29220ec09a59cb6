"""From a lesion to its relative colour histograms."""

from collections.abc import Sequence
from typing import NamedTuple

from dermoscopy._types import Color, Mask, Pixels
from dermoscopy.color.binning import Histogram, region_histogram
from dermoscopy.color.skin import find_skin
from dermoscopy.reading.lesion import Lesion
from dermoscopy.segmentation.outline import read_with_mask


class View(NamedTuple):
    """A lesion's pixels, mask and skin colour: all that any feature depends on."""

    image: Pixels
    mask: Mask
    skin: Color


def full_view(lesion: Lesion) -> View:
    """A lesion at its own size, as the paper's method sees it."""
    image, mask = read_with_mask(lesion)
    return View(image, mask, lesion.skin or find_skin(image, mask).color)


def lesion_histograms(percents: Sequence[float], lesion: Lesion) -> list[Histogram]:
    """Read a lesion once, and count the colours of each boundary region."""
    view = full_view(lesion)
    return [region_histogram(*view, percent) for percent in percents]
