"""Painters for what clinics leave in a picture: frames, hair, rulers, ink and stickers.

Each painter returns an RGBA overlay of the given size. Training pastes them at random;
the robustness benchmark pastes fresh ones on images that training never saw.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

Size = tuple[int, int]
Color = tuple[int, int, int]

#: Channel gains that turn light skin into a deep brown tone.
DEEP_BROWN = (0.50, 0.37, 0.29)


def _canvas(size: Size, color: Color) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    overlay = Image.new("RGBA", size, (*color, 0))
    return overlay, ImageDraw.Draw(overlay)


def _color(rng: Generator, low: Color, high: Color) -> Color:
    red, green, blue = rng.integers(low, np.add(high, 1)).tolist()
    return red, green, blue


def _outskirts(rng: Generator, size: Size, near: float, far: float) -> NDArray[np.float64]:
    angle = rng.uniform(0, 2 * np.pi)
    return (0.5 + rng.uniform(near, far) * np.array([np.cos(angle), np.sin(angle)])) * size


def _curve(rng: Generator, start: NDArray[np.float64], length: float, bend: float) -> list[float]:
    heading = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(rng.normal(0, bend), bend, 24))
    steps = np.column_stack([np.cos(heading), np.sin(heading)]) * length / 24
    path = np.cumsum(steps, axis=0)
    return list((start + path - path[12]).ravel())


def circular_frame(rng: Generator, size: Size) -> Image.Image:
    """The black surround of a round dermatoscope lens."""
    color = _color(rng, (0, 0, 0), (14, 12, 12))
    alpha = Image.new("L", size, 255)
    x, y = (0.5 + rng.normal(0, 0.012, 2)) * size
    radius = rng.uniform(0.47 * min(size), 0.56 * max(size))
    ImageDraw.Draw(alpha).ellipse((x - radius, y - radius, x + radius, y + radius), fill=0)
    overlay = Image.new("RGB", size, color)
    blur = rng.choice([0.001, 0.004, 0.012, 0.03]) * min(size)
    overlay.putalpha(alpha.filter(ImageFilter.GaussianBlur(float(blur))))
    return overlay


def _border(rng: Generator, size: Size, level: int) -> Image.Image:
    overlay = Image.new("RGBA", size, (level, level, level, 255))
    widths = rng.uniform(0.01, 0.13) * rng.uniform(0.6, 1, 4) * np.tile(size, 2)
    left, top, right, bottom = widths * [(1, 1, 1, 1), (1, 0, 1, 0), (0, 1, 0, 1)][rng.integers(3)]
    ImageDraw.Draw(overlay).rectangle(
        (left, top, size[0] - right, size[1] - bottom), fill=(level, level, level, 0)
    )
    return overlay


def dark_border(rng: Generator, size: Size) -> Image.Image:
    """Black or dark grey bars along two or four edges."""
    return _border(rng, size, int(rng.choice([0, 0, 15, 40])))


def bright_border(rng: Generator, size: Size) -> Image.Image:
    """White or light grey bars along two or four edges."""
    return _border(rng, size, int(rng.choice([255, 255, 240, 210])))


def hair(rng: Generator, size: Size) -> Image.Image:
    """Up to forty dark hairs, across the lesion too."""
    color = _color(rng, (8, 5, 5), (70, 45, 35))
    overlay, draw = _canvas(size, color)
    for _ in range(rng.integers(5, 41)):
        path = _curve(rng, rng.random(2) * size, rng.uniform(0.3, 1.3) * max(size), 0.05)
        width = max(1, round(rng.uniform(0.002, 0.007) * max(size)))
        draw.line(path, fill=(*color, int(rng.integers(170, 256))), width=width)
    return overlay


def ruler(rng: Generator, size: Size) -> Image.Image:
    """A millimetre scale away from the centre, sometimes on a white strip."""
    color = _color(rng, (0, 0, 0), (50, 45, 45))
    overlay, draw = _canvas(size, color)
    middle = _outskirts(rng, size, 0.33, 0.46)
    across = middle - np.divide(size, 2)
    across /= np.hypot(*across)
    along = np.array([-across[1], across[0]]) * rng.uniform(0.2, 0.45) * max(size)
    tick = across * rng.uniform(0.02, 0.06) * max(size)
    width = max(1, round(rng.uniform(0.002, 0.008) * max(size)))
    if rng.random() < 0.3:
        strip = [
            middle - along,
            middle + along,
            middle + along + 3 * tick,
            middle - along + 3 * tick,
        ]
        draw.polygon(list(np.ravel(strip)), fill=(238, 238, 232, 255))
    if rng.random() < 0.6:
        draw.line([*(middle - along), *(middle + along)], fill=(*color, 255), width=width)
    for index, step in enumerate(np.linspace(-1, 1, rng.integers(8, 45))):
        foot = middle + step * along
        tip = foot + tick * (1.6 if index % 5 == 0 else 1)
        draw.line([*foot, *tip], fill=(*color, 255), width=width)
    return overlay


def ink(rng: Generator, size: Size) -> Image.Image:
    """Dots and strokes of violet or blue surgical marker."""
    color = _color(rng, (35, 10, 70), (110, 60, 160))
    overlay, draw = _canvas(size, color)
    fill = (*color, int(rng.integers(80, 256)))
    for _ in range(rng.integers(1, 6)):
        spot = _outskirts(rng, size, 0.1, 0.5)
        radius = rng.uniform(0.01, 0.035) * max(size)
        if rng.random() < 0.5:
            draw.ellipse([*(spot - radius), *(spot + radius)], fill=fill)
        else:
            path = _curve(rng, spot, rng.uniform(0.08, 0.4) * max(size), 0.08)
            draw.line(path, fill=fill, width=max(1, round(radius)), joint="curve")
    return overlay.filter(ImageFilter.GaussianBlur(0.003 * max(size)))


def sticker(rng: Generator, size: Size) -> Image.Image:
    """A round coloured patch near an edge."""
    palette = [(20, 110, 210), (30, 60, 190), (40, 170, 90), (235, 220, 40), (90, 190, 200),
               (240, 140, 30), (220, 30, 40)]  # fmt: skip
    base = np.array(palette[rng.integers(len(palette))])
    color = _color(rng, tuple(base - 15), tuple(base + 15))
    overlay, draw = _canvas(size, color)
    spot, radius = _outskirts(rng, size, 0.4, 0.6), rng.uniform(0.06, 0.19) * max(size)
    draw.ellipse([*(spot - radius), *(spot + radius)], fill=(*color, 255))
    return overlay


Painter = Callable[[Generator, Size], Image.Image]
#: Painters that hide whatever lies below them, the lesion included.
FRAMES: list[Painter] = [circular_frame, dark_border, bright_border]
#: Painters whose marks are kept off the lesion.
MARKS: list[Painter] = [ruler, ink, sticker]
