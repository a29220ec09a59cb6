"""Scaling and turning inside a graph, where the package has its kernels, Pillow and NumPy's views.

Scaling is a product with one matrix for each side, which has a row for each new pixel.
"""

import functools
from typing import NamedTuple

import ndonnx as ndx
from spox.opset.ai.onnx.v17 import matmul

from dermoscopy.preprocessing.traceable import lengths

Length = ndx.Array | int


def product(*matrices: ndx.Array) -> ndx.Array:
    """As `@` between them, but without its guard for empty matrices, which is slow to trace."""
    return ndx.asarray(functools.reduce(matmul, (x.unwrap_spox() for x in matrices)))


def indices(count: Length) -> ndx.Array:
    """0, 1, 2 and so on, as floats."""
    return ndx.arange(count, dtype=ndx.float32)


def area_matrix(old: ndx.Array, new: Length) -> ndx.Array:
    """As `scaling.resize`: the mean of the area that a new pixel covers."""
    source, target = indices(old), indices(new)[:, None]
    start = ndx.maximum(source * new, target * old)
    stop = ndx.minimum((source + 1) * new, (target + 1) * old)
    return ndx.maximum(stop - start, 0) / old


def bilinear_matrix(old: ndx.Array, new: int) -> ndx.Array:
    """As Pillow's bilinear filter."""
    return _normalised(ndx.maximum(1 - abs(_offsets(old, new, 0 * old, old)), 0))


def box_matrix(old: ndx.Array, new: int, start: ndx.Array, stop: ndx.Array) -> ndx.Array:
    """As Pillow's box filter, for the part from `start` to `stop`."""
    offsets = _offsets(old, new, start, stop)
    # The nearest pixel always counts, even where rounding puts it just outside the box.
    nearest = abs(offsets) == ndx.min(abs(offsets), axis=1, keepdims=True)
    inside = (offsets > -0.5) & (offsets <= 0.5)
    empty = ~ndx.any(inside, axis=1, keepdims=True)
    return _normalised(ndx.astype(inside | (empty & nearest), ndx.float32))


def spreading_matrix(cells: int, start: ndx.Array, stop: ndx.Array, length: ndx.Array) -> ndx.Array:
    """As `evidence.spread`: the share of each cell that goes to each pixel of the picture."""
    places = ((indices(length) + 0.5 - start) / (stop - start) * cells)[:, None]
    distances = abs(ndx.clip(places, 0.5, cells - 0.5) - (indices(cells) + 0.5))
    reach = ndx.maximum(cells / (stop - start), 1)
    margin = (reach - 1) / 2
    inside = (places >= -margin) & (places <= cells + margin)
    weights = ndx.maximum(1 - distances / reach, 0) * ndx.astype(inside, ndx.float32)
    return weights / ndx.sum(weights, axis=0)


def _offsets(old: ndx.Array, new: int, start: ndx.Array, stop: ndx.Array) -> ndx.Array:
    """From each new pixel's centre to each old one's, in whichever pixels are larger."""
    step = (stop - start) / new
    centres = start + (indices(new)[:, None] + 0.5) * step
    return (indices(old) + 0.5 - centres) / ndx.maximum(step, 1)


def _normalised(weights: ndx.Array) -> ndx.Array:
    return weights / ndx.sum(weights, axis=1, keepdims=True)


def rounded(levels: ndx.Array) -> ndx.Array:
    """Halves go up, as in the kernels and in Pillow."""
    return ndx.floor(levels + 0.5)


def resize(planes: ndx.Array, rows: Length, columns: Length) -> ndx.Array:
    """Average a picture of channels x height x width to this size."""
    _, height, width = lengths(planes)
    return rounded(product(area_matrix(height, rows), planes, area_matrix(width, columns).mT))


class Turn(NamedTuple):
    """An `Orientation` that is known only when the graph runs. It turns the last two axes."""

    upside_down: ndx.Array
    mirrored: ndx.Array
    transposed: ndx.Array

    def apply(self, array: ndx.Array) -> ndx.Array:
        return self._transpose(self._flip(array))

    def undo(self, array: ndx.Array) -> ndx.Array:
        return self._flip(self._transpose(array))

    def _flip(self, array: ndx.Array) -> ndx.Array:
        array = ndx.where(self.upside_down, array[..., ::-1, :], array)
        return ndx.where(self.mirrored, array[..., ::-1], array)

    def _transpose(self, array: ndx.Array) -> ndx.Array:
        """The two choices differ in shape, so the numbers and the shape are chosen apart."""
        flat = ndx.where(self.transposed, ndx.reshape(array.mT, (-1,)), ndx.reshape(array, (-1,)))
        shape = ndx.where(self.transposed, array.mT.dynamic_shape, array.dynamic_shape)
        return ndx.reshape(flat, shape)
