"""The paper's method as a careful user would write it with NumPy, OpenCV and SciPy."""

import math
from typing import Any

import cv2
import numpy as np
from PIL import Image
from scipy import ndimage, sparse

import dermoscopy as ds
from dermoscopy._types import Array, Floats, Mask, Pixels

cv2.setNumThreads(1)


def decode(lesion: ds.Lesion) -> None:
    for path in (lesion.image, lesion.mask):
        if path:
            np.asarray(Image.open(path))


def _first_ring(distances: Array, wanted: float) -> int:
    return int(np.searchsorted(np.bincount(distances).cumsum(), wanted))


def skin_color(image: Pixels, mask: Mask) -> Array:
    lesion = mask.view(np.uint8)
    x, y, width, height = cv2.boundingRect(lesion)
    area = cv2.countNonZero(lesion)
    margin = math.isqrt(area) + 1  # a ring this wide holds over four areas
    box = np.s_[max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin]
    outside = 1 - lesion[box]
    rings = cv2.distanceTransform(outside, cv2.DIST_C, 3)
    usable = cv2.inRange(image[box], (17, 1, 1), (255, 249, 249)) & outside
    last = _first_ring(rings[usable.view(bool)].astype(np.int32), 4 * area)
    return np.rint(cv2.mean(image[box], usable & (rings <= last))[:3]).astype(int)


def _boundary(mask: Mask) -> tuple[tuple[slice, slice], Mask]:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    box = np.s_[y : y + height, x : x + width]
    padded = cv2.copyMakeBorder(mask[box].view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    depth = cv2.distanceTransform(padded, cv2.DIST_C, 3)[1:-1, 1:-1]
    inside = depth[mask[box]].astype(np.int32)
    return box, mask[box] & (depth <= _first_ring(inside, len(inside) / 2))


def boundary_region(mask: Mask) -> Mask:
    box, region = _boundary(mask)
    full = np.zeros_like(mask)
    full[box] = region
    return full


def histogram(image: Pixels, mask: Mask) -> tuple[Array, Array]:
    table = (np.arange(256)[:, None] - skin_color(image, mask) + 255) >> 2
    box, region = _boundary(mask)
    levels = cv2.LUT(image[box], table.astype(np.uint8)[None]).reshape(-1, 3)
    r, g, b = levels.compress(region.ravel(), axis=0).astype(np.int32).T
    return np.unique(r << 14 | g << 7 | b, return_counts=True)


def _block_sums(cube: Array) -> Array:
    for axis in range(3):
        cube = ndimage.correlate1d(cube, [1, 1, 1], axis, mode="constant")
    return cube


def mappers(matrix: Any, melanoma: Mask) -> Floats:
    """Fit and apply both mappers."""
    sizes, totals = np.diff(matrix.indptr), matrix.sum(axis=1)
    ill, populated = melanoma.repeat(sizes), matrix.data >= (totals / 800).repeat(sizes)
    votes = [
        np.bincount(matrix.indices[populated & side], minlength=128**3) for side in (ill, ~ill)
    ]
    labels = np.sign(votes[0] * (~melanoma).sum() - votes[1] * melanoma.sum()).astype(np.int8)
    labels, empty = labels.reshape((128,) * 3), (votes[0] + votes[1] == 0).reshape((128,) * 3)
    for _ in range(10):
        labels += np.sign(_block_sums(labels)) * empty
        empty &= labels == 0

    counts = matrix.T @ (~melanoma).astype(float)
    filled = counts[counts > 0]
    rank = -math.ceil(len(filled) / 20)
    membership = np.minimum(counts / np.partition(filled, rank)[rank], 1).reshape((128,) * 3)
    for _ in range(3):
        membership = np.where(membership == 0, _block_sums(membership) / 26, membership)

    basis, columns = ds.basis_functions().T, []
    for chosen, divisor in (
        (labels == 1, totals / 100),
        (membership >= 0.1, matrix @ (membership.ravel() > 0).astype(float)),
    ):
        bins = np.flatnonzero(chosen)
        luminance = (30 * (bins >> 14) + 59 * (bins >> 7 & 127) + 11 * (bins & 127) + 50) // 100
        by_luminance = sparse.csr_array((np.ones(len(bins)), (bins, luminance)), (128**3, 128))
        h = (matrix @ by_luminance).toarray()
        ratio = h.sum(axis=1) / np.where(divisor, divisor, 1)
        columns += [ratio, h @ basis, np.abs(np.diff(h, prepend=0)) @ basis]
    return np.column_stack(columns)
