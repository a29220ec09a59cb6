"""Hypothesis strategies for masks, images and sparse histograms."""

import numpy as np
from hypothesis import strategies as st
from scipy import ndimage, sparse

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)
levels = st.sampled_from([0, 1, 2, 3, 254, 255]) | st.integers(0, 255)
colors = st.tuples(levels, levels, levels)


@st.composite
def masks(draw, largest=200):
    """One-pixel, thin, holed, several-part, checkered and frame-touching masks."""
    sides = st.sampled_from([1, 2, 63, 64, 65, 128, 129]).filter(lambda n: n <= largest)
    shape = draw(st.tuples(*[sides | st.integers(1, largest)] * 2))
    rng, kind = (
        draw(generators),
        draw(st.sampled_from(["pixel", "line", "full", "boxes", "blobs", "checks"])),
    )
    mask = np.full(shape, kind == "full")
    y, x = rng.integers(shape)
    if kind == "line":
        mask[y, :] = mask[:, x] = True
    elif kind == "checks":
        mask = np.indices(shape).sum(0) % 2 == 0
    elif kind == "blobs":
        mask = ndimage.gaussian_filter(rng.normal(size=shape), rng.uniform(1, 15)) > 0
    elif kind == "boxes":
        for _ in range(4):
            (top, left), (bottom, right) = np.sort(rng.integers(np.add(shape, 1), size=(2, 2)), 0)
            mask[top:bottom, left:right] ^= True
    mask[y, x] = True
    return mask


@st.composite
def scenes(draw, largest=200):
    """An image, from extreme noise to even skin, and a mask."""
    mask, rng = draw(masks(largest)), draw(generators)
    base = draw(st.sampled_from([(200, 160, 140), (70, 45, 30)]) | colors)
    noise = rng.normal(size=(*mask.shape, 3)) * draw(st.sampled_from([0, 3, 20, 1000]))
    image = (base + noise).clip(0, 255).astype(np.uint8)
    image[len(image) // 2, image.shape[1] // 2] = (3, 2, 1)  # never a greyscale picture
    return image, mask


@st.composite
def histograms(draw):
    """A few rows clustered in the middle or at a corner of the cube, and their classes."""
    rng, rows = draw(generators), draw(st.integers(2, 7))
    centre = [draw(st.sampled_from([0, 60, 127])) for _ in range(3)]
    spread, n = draw(st.sampled_from([1, 4, 60])), draw(st.integers(1, 60))
    r, g, b = (centre + rng.integers(-spread, spread + 1, (rows * n, 3))).clip(0, 127).T
    counts = rng.choice([1, 1, 2, 10, 799], rows * n).astype(draw(st.sampled_from(["i4", "f8"])))
    entries = np.repeat(np.arange(rows), n), r << 14 | g << 7 | b
    melanoma = np.append([True, False], rng.random(rows - 2) < 0.5)
    return sparse.csr_array((counts, entries), shape=(rows, 128**3)), melanoma


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


#: Equal arrays in other memory layouts.
layouts = st.sampled_from(
    [
        np.asarray,
        np.asfortranarray,
        read_only,
        lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
        lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    ]
)
