"""A lesion at the working size, with its mask and skin colour."""

import numpy as np

from dermoscopy._types import Mask, Pixels
from dermoscopy.color.histograms import View
from dermoscopy.color.skin import find_skin
from dermoscopy.reading.lesion import Lesion
from dermoscopy.reading.thumbnail import shrink_mask, thumbnail
from dermoscopy.segmentation.network import look
from dermoscopy.segmentation.outline import NOT_DERMOSCOPY, outline

_FEWEST_PIXELS = 4
_FEWEST_SAMPLES = 100


def view_of(lesion: Lesion, image: Pixels, mask: Mask | None) -> View:
    """Scale a lesion's pixels down, find its mask if it has none, and refuse unfit pictures."""
    small = thumbnail(image)
    rows, columns, _ = small.shape
    found = (
        outline(look(small), (rows, columns))
        if mask is None
        else shrink_mask(mask, (rows, columns))
    )
    if np.count_nonzero(found) < _FEWEST_PIXELS:
        raise ValueError("the lesion is too small or too thin to measure; crop the image around it")
    if lesion.skin:
        return View(small, found, lesion.skin)
    view = View(small, found, find_skin(small, found).color)
    share = _skin_share(view)
    # A given mask on even skin is evidence enough, and spares a run of the network.
    if share < 1 / 3 or (mask is not None and share < 0.8 and look(small).not_dermoscopy):
        raise ValueError(NOT_DERMOSCOPY)
    return view


def _skin_share(view: View) -> float:
    """How much of the ground, frames aside, is close to the skin colour."""
    ground, level = (
        view.image[::5, ::5][~view.mask[::5, ::5]].T.astype(np.int16, order="C"),
        max(view.skin),
    )
    close = np.abs(ground - np.array(view.skin, np.int16)[:, None]).max(axis=0) < 0.2 * level
    frame = (ground.max(axis=0) < 0.3 * level) | (ground.min(axis=0) > 200)
    counted = np.count_nonzero(close | ~frame)
    return np.count_nonzero(close) / counted if counted >= _FEWEST_SAMPLES else 1
