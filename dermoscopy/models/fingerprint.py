"""Recognising a training image again, at any size or JPEG quality, without keeping it."""

import numpy as np

from dermoscopy._types import Mask, Pixels
from dermoscopy.reading.thumbnail import resize

FINGERPRINT_BYTES = 32
_MOST_DIFFERING_BITS = 50
_COSINES = np.cos(np.pi * np.arange(1, 17)[:, None] * (np.arange(32) + 0.5) / 32)


def fingerprint(image: Pixels) -> bytes:
    """The signs of 16 x 16 low frequencies of the picture's brightness."""
    grey = resize(image, (32, 32)).sum(axis=2, dtype=float)
    return np.packbits(_COSINES @ grey @ _COSINES.T > 1e-6).tobytes()


def as_table(fingerprints: list[bytes]) -> Pixels:
    return np.frombuffer(b"".join(fingerprints), np.uint8).reshape(-1, FINGERPRINT_BYTES)


def recognised(fingerprints: list[bytes], known: Pixels) -> Mask:
    """Which of the fingerprints are close to a known one."""
    words = np.ascontiguousarray(known).view(np.uint64).T.copy()
    distances = (
        np.bitwise_count(words ^ row[:, None]).sum(axis=0, dtype=np.uint16)
        for row in as_table(fingerprints).view(np.uint64)
    )
    return np.array([d.min(initial=256) <= _MOST_DIFFERING_BITS for d in distances], bool)
