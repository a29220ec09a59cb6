"""The network's coarse maps, in an image's own pixels."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from dermoscopy._types import Array, Floats

#: A box's top, bottom, left and right, as shares of a picture's sides.
Shares = tuple[float, float, float, float]


def spread(cells: Floats, box: Shares, shape: tuple[int, ...]) -> Floats:
    """The value of each pixel of an image of this `shape`, in which the cells cover `box`.

    The sum stays the same, as evidence needs.
    """
    rows, columns = (x / x.sum(axis=0) for x in _nearness(cells, box, shape))
    return rows @ cells @ columns.T


def interpolated(cells: Floats, box: Shares, shape: tuple[int, ...]) -> Floats:
    """Like `spread`, but the values keep their range, as probabilities need."""
    rows, columns = (
        (x / x.sum(axis=1, keepdims=True).clip(1)).astype(np.float32)
        for x in _nearness(cells, box, shape)
    )
    values = rows @ cells.astype(np.float32) @ columns.T
    return np.minimum(values, cells.max(), out=values)  # rounding may have passed it


def enlarged(cells: Array, box: Shares, shape: Sequence[int], *, smooth: bool = True) -> Array:
    """The cells interpolated over `box` of an image of this `shape`, and zero outside it.

    The box may reach beyond the image.
    """
    height, width = shape[:2]
    top, bottom, left, right = map(round, np.multiply(box, (height, height, width, width)).tolist())
    method = Image.Resampling.BILINEAR if smooth else Image.Resampling.NEAREST
    source = Image.fromarray(cells if cells.dtype == np.uint8 else cells.astype(np.float32))
    placed = source.resize((max(right - left, 1), max(bottom - top, 1)), method)
    return np.asarray(placed.crop((-left, -top, width - left, height - top)), np.float32)


def _nearness(cells: Floats, box: Shares, shape: tuple[int, ...]) -> Iterator[Floats]:
    """Pixels x cells, for rows and then for columns: 1 at a cell's centre, and 0 far from it."""
    for count, (start, stop), length in zip(cells.shape, (box[:2], box[2:]), shape, strict=False):
        places = ((np.arange(length) + 0.5) / length - start) / (stop - start) * count
        distances = np.abs(places.clip(0.5, count - 0.5)[:, None] - (np.arange(count) + 0.5))
        reach = max(1, count / (length * (stop - start)))
        margin = (reach - 1) / 2  # where pixels are the larger, one at the edge may straddle it
        covered = (places >= -margin) & (places <= count + margin)
        yield (1 - distances / reach).clip(0) * covered[:, None]
