"""Masks from outlines: a closed spline through points, or a LabelMe file."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from dermoscopy._types import Floats, Mask, PathLike
from dermoscopy.reading.files import check_size

MAX_POINTS = 20_000
MAX_SHAPES = 100
MAX_FILE_BYTES = 500_000_000  # LabelMe embeds the image


def spline_mask(points: ArrayLike, shape: tuple[int, ...]) -> Mask:
    """Join border points in a closed cubic spline, as the paper does, and fill it.

    Parameters
    ----------
    points : array-like of shape (n, 2)
        At least three ``(x, y)`` positions in pixels, in their order along the border.
    shape : tuple of int
        The image's shape: height, then width.

    Examples
    --------
    >>> mask = spline_mask([(50, 10), (90, 50), (50, 90), (10, 50)], (100, 100))
    >>> bool(mask[25, 25]), bool(mask[15, 15])
    (True, False)
    """
    from scipy.interpolate import CubicSpline

    height, width = shape[:2]
    check_size(width, height)
    corners = _points(points, max(width, height))
    corners = corners[(corners != np.roll(corners, 1, axis=0)).any(axis=1)]
    if len(corners) < 3:
        raise ValueError("a border needs at least three different points")
    loop = np.vstack([corners, corners[:1]])
    along = np.concatenate([[0], np.hypot(*np.diff(loop, axis=0).T).cumsum()])
    steps = np.linspace(0, along[-1], int(np.clip(along[-1], 16, MAX_POINTS)))
    curve = CubicSpline(along, loop, bc_type="periodic")(steps)
    canvas = Image.new("L", (width, height))
    ImageDraw.Draw(canvas).polygon(curve.round().ravel().tolist(), fill=1)
    return np.asarray(canvas) > 0


def _points(points: ArrayLike, extent: int) -> Floats:
    array = np.asarray(points, dtype=float)
    if array.ndim != 2 or array.shape[1] != 2 or len(array) > MAX_POINTS:
        raise ValueError(f"a border is a list of at most {MAX_POINTS:,} (x, y) points")
    if not (np.abs(array) <= 3 * extent).all():
        raise ValueError("a border point is not a number, or lies far outside the image")
    return array


def read_labelme(path: PathLike) -> Mask:
    """Fill the lesion's polygons, circles and rectangles."""
    if Path(path).stat().st_size > MAX_FILE_BYTES:
        raise ValueError("a LabelMe file may have at most 500 MB")
    try:
        document = json.loads(Path(path).read_bytes())
        size = int(document["imageWidth"]), int(document["imageHeight"])
        check_size(*size)
        shapes = [
            (str(shape["label"]).lower(), shape.get("shape_type") or "polygon", shape["points"])
            for shape in document["shapes"]
        ]
        shapes = [shape for shape in shapes if shape[1] in ("polygon", "circle", "rectangle")]
        if len(labels := {label for label, _, _ in shapes}) > 1:
            if "lesion" not in labels:
                raise ValueError("it has several labels; name the lesion's outline 'lesion'")
            shapes = [shape for shape in shapes if shape[0] == "lesion"]
        if len(shapes) > MAX_SHAPES or sum(len(shape[2]) for shape in shapes) > MAX_POINTS:
            raise ValueError(f"it has over {MAX_SHAPES} outlines or {MAX_POINTS:,} points")
        canvas = Image.new("L", size)
        for _, kind, points in shapes:
            _draw(ImageDraw.Draw(canvas), kind, _points(points, max(size)))
    except (LookupError, TypeError, OverflowError, RecursionError, json.JSONDecodeError) as error:
        raise ValueError(f"not a LabelMe file ({type(error).__name__}: {error})") from error
    return np.asarray(canvas) > 0


def _draw(draw: ImageDraw.ImageDraw, kind: str, points: Floats) -> None:
    if kind == "circle":
        radius = np.hypot(*(points[1] - points[0]))
        draw.ellipse([*(points[0] - radius), *(points[0] + radius)], fill=1)
    elif kind == "rectangle":
        draw.rectangle([*points.min(axis=0), *points.max(axis=0)], fill=1)
    else:
        draw.polygon(points.ravel().tolist(), fill=1)
