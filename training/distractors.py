"""Generated pictures that are not dermoscopy, or that hold no lesion."""

import string

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from training.artifacts import Size


def _clouds(rng: Generator, size: Size, cells: int, channels: int) -> np.ndarray:
    grids = rng.normal(size=(channels, cells, cells)).astype(np.float32)
    return np.dstack([Image.fromarray(g).resize(size, Image.Resampling.BICUBIC) for g in grids])


def _picture(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def _blurred(picture: Image.Image, share: float) -> Image.Image:
    return picture.filter(ImageFilter.GaussianBlur(float(share) * max(picture.size)))


def scene(rng: Generator, size: Size) -> Image.Image:
    """Overlapping shaded shapes of all sizes, which have the edge statistics of photographs."""
    base = rng.uniform(40, 220) * np.array([1, rng.uniform(0.6, 1.05), rng.uniform(0.4, 1.1)])
    if rng.random() < 0.4:
        base = rng.uniform(30, 230, 3)
    colorfulness = rng.choice([4, 12, 30, 70])
    picture = Image.new("RGB", size, tuple(base.astype(int).tolist()))
    draw = ImageDraw.Draw(picture)
    for radius in np.sort(0.6 / rng.uniform(1, rng.uniform(4, 50), rng.integers(10, 250)))[::-1]:
        shade = base * rng.lognormal(-0.1, 0.6) + rng.normal(0, colorfulness, 3)
        fill = tuple(shade.clip(0, 255).astype(int).tolist())
        spot, reach = rng.random(2) * size, radius * max(size) * rng.uniform(0.15, 1, 2)
        shape = rng.integers(3)
        if shape == 0:
            draw.polygon(list((spot + rng.uniform(-1, 1, (4, 2)) * reach).ravel()), fill=fill)
        else:
            (draw.ellipse, draw.rectangle)[shape - 1]([*(spot - reach), *(spot + reach)], fill=fill)
    picture = _blurred(picture, rng.uniform(0, 0.007))
    shading = sum(_clouds(rng, size, n, 1) * rng.uniform(0, 0.16) for n in (3, 8, 24, 64))
    return _picture(np.asarray(picture) * (1 + shading))


def _material(rng: Generator, size: Size, base: np.ndarray) -> Image.Image:
    """Fur, grain, marble or plain shading around a base colour."""
    side, roughness = max(size), rng.uniform(-0.9, 0.15)
    field = sum(_clouds(rng, (side, side), n, 1) * n**roughness for n in (2, 5, 12, 30, 70))[..., 0]
    box = (0, 0, rng.uniform(0.25, 1) * side, side)
    grain = Image.fromarray(field.astype(np.float32))
    grain = grain.resize((side * 3 // 2,) * 2, Image.Resampling.BILINEAR, box)
    field = np.asarray(grain.rotate(rng.uniform(0, 180)))[side // 4 :, side // 4 :]
    field = field[: size[1], : size[0]]
    field = np.tanh((field - field.mean()) / field.std() * rng.uniform(0.4, 2))[..., None]
    tint = rng.choice([0.1, 0.3, 0.6]) + rng.normal(0, rng.choice([0.03, 0.15]), 3)
    return _picture(base * np.exp(field * tint))


def still_life(rng: Generator, size: Size) -> Image.Image:
    """A few textured objects, often in the browns of skin, before a textured ground."""
    warm = rng.random() < 0.6

    def color() -> np.ndarray:
        if warm and rng.random() < 0.85:
            return np.sort(rng.uniform(0.45, 1, 3))[::-1] * rng.uniform(40, 240)
        return rng.uniform(0.1, 1, 3) * rng.uniform(60, 255)

    picture = _material(rng, size, color())
    picture = _blurred(picture, rng.choice([0, 0, 0.02]))
    for index in range(rng.integers(2, 9)):
        angles = np.linspace(0, 2 * np.pi, rng.choice([4, 5, 60, 60, 200]), endpoint=False)
        lobes = 1 + rng.choice([0, 0, 0.1, 0.3]) * np.cos(angles * rng.integers(2, 30))
        angles += rng.uniform(0, 7)
        reach = rng.uniform(0.2, 0.6) * rng.uniform(0.5, 1, 2) * max(size) / (1 + index) ** 0.8
        points = np.column_stack([np.cos(angles), np.sin(angles)]) * lobes[:, None] * reach
        shape = Image.new("L", size)
        spot = rng.normal(0.5, 0.2, 2) * size
        ImageDraw.Draw(shape).polygon(list((spot + points).ravel()), fill=255)
        shape = _blurred(shape, rng.choice([0, 0.003, 0.01]))
        picture.paste(_material(rng, size, color()), mask=shape)
    return picture


def document(rng: Generator, size: Size) -> Image.Image:
    """Text, boxes and plotted lines, as on a page, a chart or a screen."""
    paper = int(rng.choice([255, 255, 235, 205, 30]))
    picture = Image.new("RGB", size, (paper,) * 3)
    draw = ImageDraw.Draw(picture)
    for _ in range(rng.integers(0, 7)):
        points = np.sort(rng.random((2, 2)), axis=0) * size
        shape = (draw.rectangle, draw.line)[rng.integers(2)]
        shape(list(points.ravel()), fill=tuple(rng.integers(0, 256, 3).tolist()))
    height = int(rng.uniform(0.02, 0.12) * size[1])
    font = ImageFont.load_default(height)
    for top in range(height, size[1], int(height * rng.uniform(1.2, 3))):
        text = "".join(rng.choice(list(string.ascii_letters + " " * 10), rng.integers(8, 90)))
        draw.text((size[0] * 0.05, top), text, fill=(255 - paper,) * 3, font=font)
    return picture


def blank(rng: Generator, size: Size) -> Image.Image:
    """One colour, often a skin tone, with or without a gradient and noise."""
    base = rng.uniform(0, 255, 3)
    if rng.random() < 0.6:
        base = np.sort(rng.uniform(0.55, 1, 3))[::-1] * rng.uniform(60, 255)
    shading = 1 + _clouds(rng, size, 2, 1) * rng.choice([0, 0.03, 0.15])
    noise = rng.normal(size=(size[1], size[0], rng.choice([1, 3]))) * rng.choice([0, 4, 20, 150])
    return _picture(base * shading + noise)
