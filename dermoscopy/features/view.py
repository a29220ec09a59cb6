"""A lesion at the working size, with its mask and skin colour."""

import numpy as np

from dermoscopy._types import Mask, Pixels
from dermoscopy.color.histograms import View
from dermoscopy.color.skin import find_skin
from dermoscopy.reading.lesion import Lesion
from dermoscopy.reading.thumbnail import shrink_mask, thumbnail
from dermoscopy.segmentation.network import look
from dermoscopy.segmentation.outline import NOT_DERMOSCOPY, SURE, outline

_FEWEST_PIXELS = 4


def view_of(lesion: Lesion, image: Pixels, mask: Mask | None) -> View:
    """Scale a lesion's pixels down, find its mask if it has none, and refuse unfit pictures."""
    small = thumbnail(image)
    if mask is None:
        mask = outline(look(small), small.shape[:2])
    else:
        mask = shrink_mask(mask, (small.shape[0], small.shape[1]))
        # A mask on an even ground is evidence enough; otherwise the network is asked.
        if not _even_ground(small, mask) and look(small).not_dermoscopy > SURE:
            raise ValueError(NOT_DERMOSCOPY)
    if np.count_nonzero(mask) < _FEWEST_PIXELS:
        raise ValueError("the lesion is too small or too thin to measure; crop the image around it")
    return View(small, mask, lesion.skin or find_skin(small, mask).color)


def _even_ground(image: Pixels, mask: Mask) -> bool:
    """Whether three quarters of the picture outside the mask are close to one colour."""
    ground = image[::6, ::6][~mask[::6, ::6]].astype(np.int16)
    if not len(ground):
        return True
    typical = np.sort(ground, axis=0)[len(ground) // 2]
    return bool(np.mean(np.abs(ground - typical).max(axis=1) <= 0.15 * typical.max()) >= 0.75)
