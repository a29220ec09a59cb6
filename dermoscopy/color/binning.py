"""One lesion's relative colour histogram."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermoscopy._kernels import histogram as kernel
from dermoscopy._types import Array, Color, Mask, Pixels
from dermoscopy.color.regions import packed_region

LEVELS = 128
BINS = LEVELS**3


class Histogram(NamedTuple):
    """The non-empty bins in order, their pixel counts, and the image's area (0 if unknown)."""

    columns: NDArray[np.int32]
    counts: Array
    image_area: int


class _Scratch(threading.local):
    """The kernel's tables, which would cost more to clear than to keep."""

    def __init__(self) -> None:
        self.table = np.zeros(kernel.TABLE_SIZE, np.int32)
        self.flags = np.zeros(kernel.FLAGS_SIZE, np.uint8)
        self.columns, self.counts = np.empty((2, kernel.TABLE_SIZE), np.int32)


_scratch = _Scratch()


def region_histogram(image: Pixels, mask: Mask, skin: Color, percent: float) -> Histogram:
    """Count the relative colours in the boundary region of a mask of the image's size."""
    region = packed_region(mask, percent)
    columns, counts = _scratch.columns, _scratch.counts
    n = kernel.count_colors(image, region, skin, _scratch.table, _scratch.flags, columns, counts)
    return Histogram(columns[:n].copy(), counts[:n].copy(), mask.size)


def pixel_bins(image: Pixels, skin: Color) -> NDArray[np.int32]:
    """The histogram column of every pixel."""
    levels = (image + (255 - np.array(skin, np.int32))) >> 2
    return levels[..., 0] << 14 | levels[..., 1] << 7 | levels[..., 2]
