"""What a classifier keeps of a lesion, so that each image is read once however often it is used."""

import zlib
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dermoscopy._types import Array, Color, Floats, Mask, Pixels
from dermoscopy.color.binning import Histogram, region_histogram
from dermoscopy.color.histograms import full_view
from dermoscopy.features.catalog import named_features
from dermoscopy.features.perturb import perturbed_copies
from dermoscopy.features.view import view_of
from dermoscopy.models.fingerprint import fingerprint
from dermoscopy.reading.lesion import Lesion

#: The boundary region of the colour maps that the default model shows in its reports.
SHOWN_PERCENT = 50


class Context(NamedTuple):
    """What evaluation needs beside the features."""

    fingerprint: bytes
    lesion_share: float
    skin: Color
    group: Hashable | None


@dataclass(slots=True)
class Sample:
    """One lesion, measured. Parts that its purpose does not need are None."""

    features: Floats | None = None
    histogram: Histogram | None = None
    copies: Array | None = None  # the features of perturbed copies
    context: Context | None = None


def _context(lesion: Lesion, image: Pixels, mask: Mask, skin: Color) -> Context:
    return Context(fingerprint(image), np.count_nonzero(mask) / mask.size, skin, lesion.group)


def paper_sample(percent: float, with_context: bool, lesion: Lesion) -> Sample:
    view = full_view(lesion)
    context = _context(lesion, *view) if with_context else None
    return Sample(histogram=region_histogram(*view, percent), context=context)


def named_sample(seed: int | None, with_context: bool, lesion: Lesion) -> Sample:
    """The named features and, given a `seed`, all that training needs."""
    view = view_of(lesion, *lesion.read())
    sample = Sample(named_features(view), context=_context(lesion, *view) if with_context else None)
    if seed is not None:
        # Seeding by content gives a lesion the same copies in any order and on any worker.
        rng = np.random.default_rng([seed, zlib.crc32(view.image.tobytes())])
        copies = [named_features(copy) for copy in perturbed_copies(view, rng)]
        sample.copies = np.array(copies, np.float32)
        sample.histogram = region_histogram(*view, SHOWN_PERCENT)
    return sample
