"""From the network's coarse map to one solid mask."""

import numpy as np

from dermoscopy._kernels import resample
from dermoscopy._types import Mask, Pixels, Source
from dermoscopy.reading.images import read_image
from dermoscopy.reading.lesion import Lesion
from dermoscopy.reading.thumbnail import thumbnail
from dermoscopy.segmentation.network import Sight, look

NOT_DERMOSCOPY = "it does not look like a dermoscopy image"
_CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], bool)


def segment(image: Source) -> Mask:
    """Find the lesion in an image.

    Returns a boolean mask of the upright image's size, in one part and without holes.
    Raises a ValueError that begins "no lesion found" when there is none.

    Examples
    --------
    >>> from dermoscopy import make_lesions
    >>> image = make_lesions(1, random_state=0).lesions[0].image
    >>> segment(image).shape == image.shape[:2]
    True
    """
    return find_mask(read_image(image)[0])


def find_mask(image: Pixels) -> Mask:
    return outline(look(thumbnail(image)), image.shape[:2])


def read_with_mask(lesion: Lesion) -> tuple[Pixels, Mask]:
    """A lesion's image with its given mask, or else with an automatic one."""
    image, mask = lesion.read()
    return image, find_mask(image) if mask is None else mask


def outline(sight: Sight, shape: tuple[int, ...]) -> Mask:
    """Keep the most central sizeable part, fill its holes, and enlarge it smoothly to `shape`."""
    from scipy import ndimage

    if sight.not_dermoscopy:
        raise ValueError(f"no lesion found: {NOT_DERMOSCOPY}")
    logits = sight.logits
    parts, count = ndimage.label(logits > 0, _CROSS)
    if not count or sight.no_lesion:
        raise ValueError("no lesion found")
    if count > 1:
        y, x = (np.linspace(-1, 1, n) ** 2 for n in logits.shape)
        weight = np.minimum(logits, 4) * np.exp(-2 * (y[:, None] + x))
        best = np.bincount(parts.ravel(), weight.ravel())[1:].argmax() + 1
        logits = np.where(parts == best, logits, -np.abs(logits))
    ground = np.ones((logits.shape[0] + 2, logits.shape[1] + 2), bool)
    ground[1:-1, 1:-1] = logits <= 0
    gaps, count = ndimage.label(ground, _CROSS)
    if count > 1:
        logits = np.where(gaps[1:-1, 1:-1] > 1, np.float32(4), logits)
    mask = np.empty(shape, bool)
    lines = np.empty((2, shape[1]), np.float32)
    resample.outline(np.ascontiguousarray(logits), mask.view(np.uint8), lines)
    if not mask.any():
        raise ValueError("no lesion found")
    return mask


def overlap(found: Mask, reference: Mask) -> tuple[float, float]:
    """The Jaccard index and the Dice coefficient of two masks."""
    both = np.count_nonzero(found & reference)
    total = np.count_nonzero(found) + np.count_nonzero(reference)
    return both / (total - both), 2 * both / total
