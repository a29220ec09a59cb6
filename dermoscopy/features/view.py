"""A lesion at the working size, with its mask and skin colour."""

import numpy as np

from dermoscopy._types import Mask, Pixels
from dermoscopy.color.histograms import View
from dermoscopy.color.skin import find_skin
from dermoscopy.reading.lesion import Lesion
from dermoscopy.reading.thumbnail import shrink_mask, thumbnail
from dermoscopy.segmentation.network import Sight, look
from dermoscopy.segmentation.outline import NOT_DERMOSCOPY, outline

_FEWEST_PIXELS = 4


def view_of(lesion: Lesion, image: Pixels, mask: Mask | None) -> tuple[View, Sight]:
    """Scale a lesion's pixels down, find its mask if it has none, and refuse unfit pictures."""
    small = thumbnail(image)
    sight = look(small)
    if mask is None:
        mask = outline(sight, small.shape[:2])
    elif sight.not_dermoscopy > 0.99:
        raise ValueError(NOT_DERMOSCOPY)
    else:
        mask = shrink_mask(mask, (small.shape[0], small.shape[1]))
    if np.count_nonzero(mask) < _FEWEST_PIXELS:
        raise ValueError("the lesion is too small or too thin to measure; crop the image around it")
    return View(small, mask, lesion.skin or find_skin(small, mask).color), sight
