"""What a worker does with one lesion. Jobs are small to send, and their results are bytes."""

import functools
import hashlib
import io
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, PngImagePlugin

from dermoscopy._about import VERSION
from dermoscopy.features.catalog import lesion_features
from dermoscopy.reading.lesion import Lesion
from dermoscopy.segmentation.outline import find_mask, overlap

if TYPE_CHECKING:
    from dermoscopy.models.additive import Additive
    from dermoscopy.models.base import LesionClassifier

#: Written into each mask, so that only masks of ours are ever replaced.
MASK_AUTHOR = "dermoscopy automatic mask"
_loading = threading.Lock()


@dataclass(frozen=True)
class ModelFile:
    """A model by reference: each worker process loads it once."""

    path: Path | None  # None for the bundled model, wherever the worker has it installed
    digest: str
    settings: tuple[tuple[str, Any], ...]

    @classmethod
    def at(cls, path: Path | None, **settings: Any) -> "ModelFile":
        """`settings` that are not None override the model's parameters."""
        given = tuple((name, value) for name, value in settings.items() if value is not None)
        return cls(path and path.absolute(), _digest(path), given)

    def load(self) -> "LesionClassifier":
        with _loading:
            return _load(self)


def _digest(path: Path | None) -> str:
    from dermoscopy.models.storage import BUNDLED

    with (path or BUNDLED).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.lru_cache(maxsize=2)
def _load(file: ModelFile) -> "LesionClassifier":
    from dermoscopy.models.storage import load_model

    model = load_model(file.path)
    if _digest(file.path) != file.digest:
        raise RuntimeError(f"{file.path}: the model changed during the run, or differs on a worker")
    if file.settings and model.method != "default":
        raise ValueError(f"--{file.settings[0][0]} does not apply to a model of the paper's method")
    model.set_params(**dict(file.settings)).reader("score")
    return model


def scorer(file: ModelFile) -> Callable[[Lesion], bytes]:
    """The job that gives a lesion's score, as one float."""
    from dermoscopy.models.default import MelanomaClassifier

    if isinstance(model := file.load(), MelanomaClassifier):
        # Its weights are a few kilobytes, and sending them spares workers scikit-learn.
        return functools.partial(_default_score, model.at_prevalence())
    return functools.partial(_score, file)


def _default_score(model: "Additive", lesion: Lesion) -> bytes:
    return model.probabilities(lesion_features(lesion)[None]).tobytes()


def _score(file: ModelFile, lesion: Lesion) -> bytes:
    model = file.load()
    return model.score_table(model.feature_table([model.reader("score")(lesion)])).tobytes()


def named_features(lesion: Lesion) -> bytes:
    return lesion_features(lesion).tobytes()


def paper_features(file: ModelFile, lesion: Lesion) -> bytes:
    """The paper's features under a model's colour maps."""
    from dermoscopy.color.histograms import lesion_histograms
    from dermoscopy.color.sparse import stack

    model = file.load()
    assert model.maps_ is not None
    histograms = lesion_histograms([model.boundary_percent], lesion)
    return model.maps_.features(stack(histograms, model.image_area_)).tobytes()


def card(file: ModelFile, lesion: Lesion) -> str:
    from dermoscopy.batch.pages import gallery_card

    return gallery_card(file.load(), lesion)


def mask_file(lesion: Lesion) -> bytes:
    """Two floats, Jaccard and Dice against the lesion's own mask or else NaN; then a PNG."""
    image, reference = lesion.read()
    found = find_mask(image)
    scores = (np.nan, np.nan) if reference is None else overlap(found, reference)
    text = PngImagePlugin.PngInfo()
    text.add_text("Software", f"{MASK_AUTHOR} {VERSION}")
    content = io.BytesIO()
    Image.fromarray(found * np.uint8(255)).save(content, "PNG", pnginfo=text, compress_level=1)
    return np.array(scores).tobytes() + content.getvalue()
