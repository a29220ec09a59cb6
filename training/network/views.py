"""An example as the network sees it: plainly, or as another camera might have shown it."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

from training import artifacts
from training.network import spoiling
from training.network.examples import FAULTS, Example

Pixels = NDArray[np.uint8]
#: The shares of the dermoscopy images' views that are spoiled in each way.
SPOILED_SHARES = {
    "blurred": 0.03, "hairy": 0.025, "covered": 0.01, "exposed": 0.015, "photograph": 0.02,
    "swapped_channels": 0.008,
}  # fmt: skip
#: A view is painted at this size and then averaged down, as the package averages a large picture.
CANVAS = 280
cv2.setNumThreads(1)


class View(NamedTuple):
    """Pixels with their labels. The mask and the outlines have the size of the `CANVAS`."""

    pixels: Pixels
    mask: Pixels | None
    outlines: Pixels | None
    #: For each of the `FAULTS`: 1, 0, or NaN where either answer will do.
    faults: NDArray[np.float32]


def decode(data: bytes, mode: int = cv2.IMREAD_COLOR_RGB) -> Pixels:
    return cv2.imdecode(np.frombuffer(data, np.uint8), mode)


def plain_view(example: Example, side: int) -> Pixels:
    """The example's window, and nothing changed."""
    picture = Image.fromarray(decode(example.jpeg))
    return np.asarray(picture.resize((side, side), Image.Resampling.HAMMING, example.window))


def _placement(rng: Generator, example: Example, side: int) -> NDArray[np.float64]:
    """The affine map from a view's pixels to the picture's: mirrored, turned, zoomed, shifted."""
    left, top, right, bottom = example.window
    sides = np.array([right - left, bottom - top])
    centre = np.array([left + right, top + bottom]) / 2 + rng.normal(0, 0.04, 2) * sides
    sides = sides * np.exp(rng.uniform(-0.22, 0.22) + rng.uniform(-0.1, 0.1, 2))
    angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.5 else rng.integers(4) * np.pi / 2
    cosine, sine = np.cos(angle), np.sin(angle)
    linear = sides[:, None] / side * [[cosine, -sine], [sine, cosine]] * [rng.choice([-1, 1]), 1]
    return np.column_stack([linear, centre - 0.5 - linear.sum(axis=1) * (side - 1) / 2])


def _warp(
    pixels: Pixels,
    placement: NDArray[np.float64],
    side: int,
    fill: tuple[float, ...] | None = None,
    interpolation: int = cv2.INTER_LINEAR,
) -> Pixels:
    """Beyond the picture lies its mirror image, or else the colour `fill`."""
    border = cv2.BORDER_REFLECT if fill is None else cv2.BORDER_CONSTANT
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, placement, (side, side), None, flags, border, fill or 0)


def _cluttered(rng: Generator, pixels: Pixels) -> Pixels:
    picture = Image.fromarray(pixels)
    chances = {artifacts.hair: 0.08, artifacts.ruler: 0.06, artifacts.ink: 0.03}
    chances |= {artifacts.sticker: 0.015, artifacts.circular_frame: 0.08}
    chances |= {artifacts.dark_border: 0.03, artifacts.bright_border: 0.02}
    for painter, chance in chances.items():
        if rng.random() < chance:
            overlay = painter(rng, picture.size)
            picture.paste(overlay, mask=overlay)
    return np.asarray(picture)


def recoloured(rng: Generator, pixels: Pixels) -> NDArray[np.float32]:
    """Another white balance, exposure, tone curve, saturation and contrast."""
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.16) + rng.normal(0, 0.04, 3))
    levels *= np.exp(rng.normal(-0.03, 0.11) + rng.normal(0, 0.055, 3))
    image = cv2.LUT(pixels, (255 * levels[None]).astype(np.float32))
    saturation, contrast = np.exp(rng.normal(0, (0.2, 0.15)))
    mixing = contrast * (saturation * np.eye(3) + (1 - saturation) / 3)
    offset = (1 - contrast) * np.array(cv2.mean(image)[:3])
    return cv2.transform(image, np.column_stack([mixing, offset]))


def _refocused(rng: Generator, image: NDArray[np.float32]) -> NDArray[np.float32]:
    """Softer or sharper, and sometimes grainy."""
    if rng.random() < 0.5:
        blurred = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.0035, 0.0085) * len(image))
        image = image + np.float32(rng.uniform(-1, 1)) * (image - blurred)
    if rng.random() < 0.3:
        grain = rng.standard_normal((*image.shape[:2], rng.choice([1, 3])), np.float32)
        image = image + grain * np.float32(rng.uniform(0, 4))
    return image


def _degraded(rng: Generator, pixels: Pixels) -> Pixels:
    """Through a narrow round lens, or a lossy file."""
    if rng.random() < 0.12:
        y, x = (np.linspace(-1, 1, len(pixels)) + rng.normal(0, 0.07) for _ in range(2))
        outside = np.hypot(y[:, None], x * rng.uniform(0.85, 1.15)) > rng.uniform(0.95, 1.3)
        pixels = np.where(outside[..., None], np.uint8(0), pixels)
    if rng.random() < 0.3:
        side, quality = int(len(pixels) * rng.uniform(0.6, 1)), int(rng.integers(50, 95))
        smaller = cv2.resize(pixels[..., ::-1], (side, side), interpolation=cv2.INTER_AREA)
        pixels = decode(cv2.imencode(".jpg", smaller, [cv2.IMWRITE_JPEG_QUALITY, quality])[1])
    return pixels


def _spoiled(
    rng: Generator, pixels: Pixels, photographs: list[Example]
) -> tuple[Pixels, dict[str, float]]:
    """Mostly the same pixels. Otherwise spoiled ones, and what is wrong with them."""
    shares = [*SPOILED_SHARES.values(), 1 - sum(SPOILED_SHARES.values())]
    match rng.choice([*SPOILED_SHARES, "clean"], p=shares):
        case "blurred":
            pixels, useless = spoiling.blurred(rng, pixels)
            return pixels, {"blurred": useless}
        case "hairy" | "covered" as kind:
            pixels, useless = getattr(spoiling, kind)(rng, pixels)
            return pixels, {"obscured": useless}
        case "exposed":
            return spoiling.exposed(rng, pixels), {}
        case "swapped_channels":
            return np.ascontiguousarray(pixels[..., ::-1]), {"swapped_channels": 1}
        case "photograph" if photographs:
            other = photographs[rng.integers(len(photographs))]
            surface = _warp(decode(other.jpeg), _placement(rng, other, len(pixels)), len(pixels))
            return spoiling.without_dermatoscope(rng, pixels, surface), {"photograph": 1}
    return pixels, {}


def random_view(rng: Generator, example: Example, side: int, photographs: list[Example]) -> View:
    """The example as another clinic might have taken it."""
    placement, whole = _placement(rng, example, CANVAS), decode(example.jpeg)
    edge = np.vstack([whole[0], whole[-1], whole[:, 0], whole[:, -1]])[::8]
    fill = tuple(np.median(edge, axis=0).tolist()) if rng.random() < 0.3 else None
    pixels, found = _cluttered(rng, _warp(whole, placement, CANVAS, fill)), {example.fault: 1.0}
    if example.diagnoses:
        pixels, found = _spoiled(rng, pixels, photographs)
    elif example.fault in ("no_lesion", "other_picture"):
        found["blurred"] = np.nan
    pixels = cv2.resize(_degraded(rng, pixels), (side, side), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.85:
        pixels = _refocused(rng, recoloured(rng, pixels)).clip(0, 255).round().astype(np.uint8)
    mask, outlines = (
        png and _warp(decode(png, cv2.IMREAD_GRAYSCALE), placement, CANVAS, fill and (0,), order)
        for png, order in (
            (example.mask_png, cv2.INTER_LINEAR),
            (example.outlines_png, cv2.INTER_NEAREST),
        )
    )
    return View(pixels, mask, outlines, np.float32([found.get(name, 0) for name in FAULTS]))
