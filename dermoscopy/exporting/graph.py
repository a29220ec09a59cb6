"""The whole graph: the encoder's outputs, the head, the calibration and the evidence."""

from collections.abc import Callable
from typing import NamedTuple

import ndonnx as ndx
import numpy as np
import onnx
from numpy.typing import ArrayLike
from spox._future import ValuePropBackend, value_prop_backend

from dermoscopy.exporting.encoding import Encoding, encode
from dermoscopy.exporting.resampling import product, spreading_matrix
from dermoscopy.network.classes import ClassesMethod
from dermoscopy.network.head import SLOPE_PATH, Head
from dermoscopy.network.method import NetworkMethod
from dermoscopy.network.outputs import softening


class _Split(NamedTuple):
    """A softmax, split into the chosen classes and the others."""

    log_odds: ndx.Array
    #: Each class's share of its own side. Those of the other side are 0.
    chosen: ndx.Array
    others: ndx.Array


def trace(function: Callable[[ndx.Array], dict[str, ndx.Array]]) -> onnx.ModelProto:
    """The graph of a function from a picture's pixels to named outputs."""
    # By default, each constant is folded in a session of its own, which is many times slower.
    with value_prop_backend(ValuePropBackend.REFERENCE):
        image = ndx.argument(shape=("height", "width", 3), dtype=ndx.uint8)
        return ndx.build({"image": image}, function(image))


def model_outputs(method: NetworkMethod | ClassesMethod, image: ndx.Array) -> dict[str, ndx.Array]:
    """Those that docs/export.md lists. The arithmetic is that of `Head`."""
    encoding, head = encode(image, method.encoder), method.head
    grid = method.encoder.rule.side // method.encoder.rule.patch
    tokens, weights = encoding.outputs["tokens"], encoding.outputs["weights"]
    cells = weights.shape[0] or 0
    by_patch = ndx.reshape(weights, (grid, cells // grid, grid, cells // grid))
    embedding = ndx.reshape(ndx.sum(by_patch, axis=(1, 3)), (-1,)) @ tokens
    biases, rise = _constant(head.biases), _constant(head.weights) @ embedding
    logits = biases + rise

    if isinstance(method, NetworkMethod):
        chosen, gain = ndx.asarray(method.chosen_classes()), float(method.calibration.gain)
        shift = float(method.calibration.shift) + method.prevalence_shift
    else:
        chosen, gain, shift = ndx.arange(len(head.biases)) == ndx.argmax(logits), 1.0, 0.0
    own, average = _split(logits, chosen), _split(biases, chosen)
    change = float(head.trust) * (own.log_odds - average.log_odds)
    change = change + _constant(head.correction) @ embedding
    baseline = gain * float(head.trust) * average.log_odds + shift
    probability = _expit(baseline + gain * change)
    follows_score = isinstance(method, ClassesMethod) or method.scores_categories
    share = probability if follows_score else _expit(own.log_odds)

    direction = _direction(head, rise, chosen)
    by_token = gain * (tokens @ direction + change - direction @ embedding)
    evidence = ndx.reshape(by_patch * ndx.reshape(by_token, (grid, 1, grid, 1)), (cells, cells))
    outputs = {
        "probability": probability,
        "diagnoses": share * own.chosen + (1 - share) * own.others,
        "evidence": _on_picture(evidence, cells, grid, encoding),
        "baseline": baseline,
        "rejection_logits": encoding.outputs["rejection_logits"],
    }
    if isinstance(method, NetworkMethod):
        outputs["above_threshold"] = probability >= float(method.cutoff)
    return outputs


def _constant(values: ArrayLike) -> ndx.Array:
    """In single precision, since runtimes for browsers and phones may have no other."""
    return ndx.asarray(np.asarray(values, np.float32))


def _expit(log_odds: ndx.Array) -> ndx.Array:
    return 1 / (1 + ndx.exp(-log_odds))


def _split(logits: ndx.Array, chosen: ndx.Array) -> _Split:
    log_totals, shares = [], []
    for side in (chosen, ~chosen):
        own = ndx.where(side, logits, -np.inf)
        highest = ndx.max(own, axis=-1, keepdims=True)
        total = ndx.sum(powers := ndx.exp(own - highest), axis=-1, keepdims=True)
        log_totals.append((highest + ndx.log(total))[..., 0])
        shares.append(powers / total)
    return _Split(log_totals[0] - log_totals[1], *shares)


def _direction(head: Head, rise: ndx.Array, chosen: ndx.Array) -> ndx.Array:
    """The mean slope of the log-odds, on the way from an average lesion to this one."""
    along = _split(_constant(head.biases) + _constant(SLOPE_PATH[:, None]) * rise, chosen)
    slopes = ndx.sum(along.chosen - along.others, axis=0) / len(SLOPE_PATH)
    return slopes @ _constant(head.trust * head.weights) + _constant(head.correction)


def _on_picture(evidence: ndx.Array, cells: int, grid: int, encoding: Encoding) -> ndx.Array:
    """Turn the cells back, soften them, and spread them over the picture's pixels."""
    sides = zip(encoding.start, encoding.stop, encoding.size, strict=True)
    blur = _constant(softening(cells, grid))
    rows, columns = (product(spreading_matrix(cells, *side), blur) for side in sides)
    return product(rows, encoding.turn.undo(evidence), columns.mT)
