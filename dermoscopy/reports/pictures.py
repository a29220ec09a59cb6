"""Drawing on a lesion's image. Plots and pages both show these arrays."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor

from dermoscopy._types import Array, Mask, Pixels
from dermoscopy.color.binning import pixel_bins
from dermoscopy.color.histograms import View
from dermoscopy.color.maps import MELANOMA_BIN
from dermoscopy.color.regions import boundary_region
from dermoscopy.color.skin import find_skin
from dermoscopy.models.base import LesionClassifier
from dermoscopy.reading.thumbnail import resize

#: From Okabe and Ito's palette for colour-blind readers.
MELANOMA_COLOR, OTHER_COLOR = "#D55E00", "#0072B2"
REGION_COLOR, SKIN_COLOR = "#F0E442", "#56B4E9"
#: Membership from 0 to 1, in even steps of lightness.
MEMBERSHIP_COLORS = ("#FFF7BC", "#8FC9C0", "#0B4A8B")


class Pictures(NamedTuple):
    """The border; the boundary region and skin; melanoma colours; and membership."""

    border: Pixels
    regions: Pixels
    melanoma_colors: Pixels | None
    membership: Pixels | None


def fitted(image: Pixels, side: int) -> Pixels:
    """The image with its longer side at `side` pixels, or enlarged by at most two."""
    scale = min(side / max(image.shape[:2]), 2)
    height, width = (max(round(n * scale), 1) for n in image.shape[:2])
    if scale < 1:
        return resize(image, (height, width))
    return np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling.BICUBIC))


def _scaled(values: Array, like: Pixels, smooth: bool = False) -> Array:
    method = Image.Resampling.BILINEAR if smooth else Image.Resampling.NEAREST
    size = like.shape[1], like.shape[0]
    return np.asarray(Image.fromarray(values.astype(np.uint8, copy=False)).resize(size, method))


def _cover(mask: Mask, like: Pixels) -> Mask:
    return _scaled(mask * np.uint8(255), like, smooth=True) > 127


def _tint(picture: Pixels, where: Mask, color: str, opacity: float = 1) -> Pixels:
    canvas = Image.fromarray(picture)
    canvas.paste(color, mask=Image.fromarray(where * np.uint8(255 * opacity)))
    return np.asarray(canvas)


def _outlined(picture: Pixels, mask: Mask) -> Pixels:
    """A white line inside a black one, which shows on any ground."""
    from scipy.ndimage import binary_dilation

    outer = binary_dilation(mask)
    picture = _tint(picture, binary_dilation(outer) & ~outer, "#000000", 0.75)
    return _tint(picture, outer & binary_dilation(~mask), "#FFFFFF")


def draw_pictures(
    image: Pixels, view: View, model: LesionClassifier, side: int, *, measured_skin: bool
) -> Pictures:
    """Show what the model saw in `view` on the original `image`."""
    picture = fitted(image, side)
    lesion = _cover(view.mask, picture)
    region = _cover(boundary_region(view.mask, model.boundary_percent), picture)
    regions = _tint(picture, region, REGION_COLOR, 0.5)
    if measured_skin:
        skin = _cover(find_skin(view.image, view.mask).used, picture) & ~lesion
        regions = _tint(regions, skin, SKIN_COLOR, 0.5)
    border = _outlined(picture, lesion)
    if model.maps_ is None:
        return Pictures(border, regions, None, None)

    bins = pixel_bins(_scaled(view.image, picture), view.skin)
    grey = np.asarray(Image.fromarray(picture).convert("L").convert("RGB"))
    melanoma = _tint(grey, region & (model.maps_.labels[bins] == MELANOMA_BIN), MELANOMA_COLOR)
    ramp = np.array([ImageColor.getrgb(color) for color in MEMBERSHIP_COLORS])
    levels, membership = model.maps_.membership[bins[region]], grey.copy()
    membership[region] = np.column_stack([np.interp(levels, [0, 0.5, 1], c) for c in ramp.T])
    return Pictures(border, regions, melanoma, membership)
