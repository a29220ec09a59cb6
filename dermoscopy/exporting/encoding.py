"""From a picture to an encoder's outputs, inside a graph.

The orientation, the window and the patches are traced from the functions that the package runs.
"""

from typing import NamedTuple

import ndonnx as ndx
import onnx
import spox

from dermoscopy.exporting import resampling
from dermoscopy.exporting.resampling import Turn, product, resize, rounded
from dermoscopy.network.encoder import Encoder
from dermoscopy.network.inputs import chosen_patches
from dermoscopy.network.window import lesion_window
from dermoscopy.preprocessing.orientation import standard_turn
from dermoscopy.preprocessing.scaling import WORKING_AREA
from dermoscopy.preprocessing.segmenter import segmenter_path
from dermoscopy.preprocessing.traceable import lengths


class Encoding(NamedTuple):
    """What an encoder made of a picture."""

    #: The picture's height and width.
    size: ndx.Array
    #: The window's top and left, and its bottom and right, in whole pixels.
    start: ndx.Array
    stop: ndx.Array
    turn: Turn
    #: By the fields of `Outputs`, in the standard orientation.
    outputs: dict[str, ndx.Array]


def encode(image: ndx.Array, encoder: Encoder) -> Encoding:
    """As `network_inputs` and `Encoder.run`, for a picture without margins or a mask."""
    rule, planes = encoder.rule, ndx.astype(ndx.permute_dims(image, (2, 0, 1)), ndx.float32)
    size, grid = lengths(planes)[1:], rule.side // rule.patch
    scale = ndx.sqrt(WORKING_AREA / (size[0] * size[1]))
    thumbnail = resize(planes, *ndx.clip(ndx.round(size * scale), 1, WORKING_AREA))
    turn = Turn(*standard_turn(_as_pixels(thumbnail)))
    lesion = turn.undo(_segment(turn.apply(thumbnail), rule.segmenter))

    left, top, right, bottom = map(ndx.asarray, lesion_window(lesion, size, rule.smallest_window))
    start, stop = ndx.round(ndx.stack([top, left])), ndx.round(ndx.stack([bottom, right]))
    window = _cut(planes, start, stop, turn, rule.side)
    pixels = ndx.reshape(_as_pixels(window), (rule.side, rule.side, 3))

    cells = lengths(lesion)
    sides = zip(cells, start * cells / size, stop * cells / size, strict=True)
    rows, columns = (resampling.box_matrix(count, grid, *ends) for count, *ends in sides)
    shares = ndx.reshape(turn.apply(product(rows, lesion, columns.mT)), (grid, grid))
    graph = onnx.load_from_string(encoder.graph_bytes())
    found = _inline(graph, pixels=pixels, patches=chosen_patches(pixels, shares))
    outputs = {field: found[name] for field, name in encoder.outputs.items()}
    return Encoding(size, start, stop, turn, outputs)


def _segment(thumbnail: ndx.Array, version: int) -> ndx.Array:
    """A coarse map of the lesion's probability."""
    graph = onnx.load(segmenter_path(version))
    shape = [side.dim_value for side in graph.graph.input[0].type.tensor_type.shape.dim]
    pixels = ndx.reshape(_as_pixels(resize(thumbnail, *shape[:2])), tuple(shape))
    return 1 / (1 + ndx.exp(-_inline(graph, pixels=pixels)["logits"]))


def _cut(planes: ndx.Array, start: ndx.Array, stop: ndx.Array, turn: Turn, side: int) -> ndx.Array:
    """The window, turned and averaged down to a square. A small one is enlarged as by Pillow."""
    (top, left), (bottom, right) = ndx.astype(start, ndx.int64), ndx.astype(stop, ndx.int64)
    part = turn.apply(planes[:, top:bottom, left:right])
    small = ndx.min(stop - start) < side
    rows, columns = (
        ndx.where(small, resampling.bilinear_matrix(old, side), resampling.area_matrix(old, side))
        for old in lengths(part)[1:]
    )
    narrowed = product(part, columns.mT)
    return rounded(product(rows, ndx.where(small, rounded(narrowed), narrowed)))


def _as_pixels(planes: ndx.Array) -> ndx.Array:
    return ndx.astype(ndx.permute_dims(planes, (1, 2, 0)), ndx.uint8)


def _inline(graph: onnx.ModelProto, **inputs: ndx.Array) -> dict[str, ndx.Array]:
    """Make a stored graph a part of this one."""
    # ONNX Runtime lists all its domains in a graph that it saves. Other builds lack some.
    used = {node.domain for node in graph.graph.node}
    for entry in [entry for entry in graph.opset_import if entry.domain not in used]:
        graph.opset_import.remove(entry)
    outputs = spox.inline(graph)(**{name: array.unwrap_spox() for name, array in inputs.items()})
    return {name: ndx.asarray(output) for name, output in outputs.items()}
