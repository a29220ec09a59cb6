"""Running the bundled network, which training/segmenter.py builds."""

import functools
import os
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermoscopy._types import Pixels
from dermoscopy.reading.thumbnail import resize

#: Raised whenever the weights or their post-processing change.
SEGMENTER_VERSION = 1
_INPUT_SHAPE = (96, 128)
#: Low, since real lesions get next to no probability of either kind.
_DOUBTS = (0.1, 0.25)


class Sight(NamedTuple):
    """A coarse map that is positive on the lesion, and two reasons not to use it."""

    logits: NDArray[np.float32]
    no_lesion: bool
    not_dermoscopy: bool


@functools.cache
def _session() -> Any:
    # Otherwise ONNX Runtime stores a device id and starts a thread that reports to its maker.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Images run in parallel instead, and a session without threads survives a fork.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    weights = resources.files(__package__).joinpath("unet.onnx").read_bytes()
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def look(thumbnail: Pixels) -> Sight:
    """Show the network a picture, laid on its long side."""
    tall = thumbnail.shape[0] > thumbnail.shape[1]
    pixels = resize(thumbnail.transpose(1, 0, 2) if tall else thumbnail, _INPUT_SHAPE)
    logits, kinds = _session().run(None, {"pixels": pixels})
    return Sight(logits.T if tall else logits, *(kinds[1:] > _DOUBTS).tolist())
