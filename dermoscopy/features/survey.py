"""One pass of the kernels over a lesion: the sums that the named features are made from."""

import math

import numpy as np

from dermoscopy._kernels import pigment, planes, texture
from dermoscopy._types import Array, Floats
from dermoscopy.color.histograms import View

CENTRE, MIDDLE, RIM, HALO, SKIN, NOWHERE = range(6)
PERCENTILES = (2, 10, 50, 90, 98)
_QUANTILES = np.array([*PERCENTILES, 80, 95]) / 100
_MARGIN = 11
_LOGS = np.log(np.arange(256) + 8).astype(np.float32)  # the 8 keeps noise in black from ruling
_PATTERN_STEPS = ((2, 1), (4, 3))  # straight and diagonal


def _gaussian(sigma: float) -> Array:
    taps = np.exp(-0.5 * (np.arange(math.ceil(2.4 * sigma) + 1) / sigma) ** 2)
    return (taps / (2 * taps.sum() - taps[0])).astype(np.float32)


#: Applied one after another, these blur by 0.7, 1.4 and 2.8 pixels.
_TAPS = [_gaussian(sigma) for sigma in (0.7, 1.22, 2.45)]


class Survey:
    """The sums of one lesion. The kernels' docstrings give each array's layout."""

    def __init__(self, view: View) -> None:
        self.mask = view.mask
        self.area = int(np.count_nonzero(view.mask))
        blurs, zones = self._map(view)
        self._measure_color(blurs, zones)
        self._measure_structure(blurs, zones)

    def _map(self, view: View) -> tuple[Array, Array]:
        rows, columns = (np.flatnonzero(view.mask.any(axis=axis)) for axis in (1, 0))
        box = view.mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        top, left = int(rows[0]) - _MARGIN, int(columns[0]) - _MARGIN
        shape = box.shape[0] + 2 * _MARGIN, box.shape[1] + 2 * _MARGIN
        self.lesion = np.zeros(shape, np.uint8)
        self.lesion[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] = box

        blurs = np.empty((4, 3, *shape), np.float32)
        planes.log_ratios(view.image, top, left, _LOGS - _LOGS[list(view.skin), None], blurs[0])
        line = np.empty(shape[1] + 2 * len(_TAPS[-1]), np.float32)
        for scale, taps in enumerate(_TAPS):
            planes.blur(blurs[scale], taps, blurs[scale + 1], line)

        zones, distance = np.empty(shape, np.uint8), np.empty(shape, np.int32)
        self.depth = planes.mark_zones(
            self.lesion, blurs[1, 0], 0.25, 0.55, 5, 1.4, 0.4, distance, zones
        )
        height, width = view.mask.shape
        zones[: max(-top, 0)] = zones[height - top :] = NOWHERE
        zones[:, : max(-left, 0)] = zones[:, width - left :] = NOWHERE
        return blurs, zones

    def _measure_color(self, blurs: Array, zones: Array) -> None:
        self.pixels = np.empty((6, self.area), np.float32)
        pigment.gather(blurs[1], zones, self.pixels)
        ranks = (_QUANTILES * (self.area - 1) + 0.5).astype(np.intp)
        quantiles = np.sort(self.pixels)[:, ranks].astype(float)
        self.percentiles = quantiles[:, : len(PERCENTILES)]
        #: How dark the lesion's pigment gets; many features are measured against it.
        self.contrast = max(float(quantiles[0, -1]), 0) + 0.1

        self.moments = np.zeros((2, 6))
        pigment.moments(blurs[1, 0], zones, self.contrast / 2, self.moments)
        self.frame, self.variances, mirrors = _axes(self.moments[1])
        self.mirrored = np.zeros((3, 4))
        pigment.mirror_differences(blurs[3], zones, mirrors, self.mirrored)

        sums = np.zeros((4, 16, 16))
        pigment.color_sums(blurs[1], zones, self.frame, quantiles[0, -2], sums)
        inside = sums[:HALO].sum(axis=0)
        self.rings, self.darkest = inside[::2] + inside[1::2], inside[1::2].sum(axis=0)
        by_zone, whole = sums.sum(axis=1), inside.sum(axis=0)
        by_zone[by_zone[:, -1] == 0] = whole  # an empty zone reads as the whole lesion
        self.zones, self.whole = by_zone / by_zone[:, -1:], whole / self.area
        self.variance = np.maximum(self.whole[6:12] - self.whole[:6] ** 2, 0) + 1e-6

    def _measure_structure(self, blurs: Array, zones: Array) -> None:
        detail, self.slopes = np.zeros((3, 2, 12)), np.zeros((9, 3, 4))
        for scale in range(3):
            texture.detail_sums(blurs[scale], blurs[scale + 1], zones, detail[scale])
        self.patterns = np.zeros((2, 256), np.int64)
        for darkness, steps, out in zip(blurs[1:3, 0], _PATTERN_STEPS, self.patterns, strict=True):
            # The margin keeps rounding from deciding between equal neighbours.
            texture.pattern_counts(darkness, zones, *steps, 1e-4, out)
        texture.slope_sums(blurs[1:, 0], zones, self.frame, self.slopes)
        self.detail = detail[:, 0] / self.area
        skin = np.count_nonzero(zones == SKIN)
        inner = self.detail[:, :3]
        self.detail_strength = np.array([inner, detail[:, 1, :3] / skin if skin else inner])
        rim = self.slopes[:8].sum(axis=0)
        inside = rim + self.slopes[8]
        self.slope = inside / self.area
        self.rim_slope = rim / rim[0, 3] if rim[0, 3] else self.slope


def _axes(moments: Floats) -> tuple[Floats, tuple[float, float], Floats]:
    """The pigment's centre and axes, its variance along them, and the three mirrors."""
    y, x, yy, xx, yx = (moments[1:] / moments[0]).tolist()
    yy, xx, yx = yy - y * y + 0.1, xx - x * x + 0.1, yx - y * x
    angle, gap = 0.5 * math.atan2(2 * yx, yy - xx), math.hypot((yy - xx) / 2, yx)
    long, short = (yy + xx) / 2 + gap, (yy + xx) / 2 - gap
    cos, sin, along, across = math.cos(angle), math.sin(angle), long**-0.5, short**-0.5
    frame = [[y, x], [cos * along, sin * along], [-sin * across, cos * across]]
    a, b = math.cos(2 * angle), math.sin(2 * angle)
    mirrors = [
        [[p, q, y - p * y - q * x], [q, r, x - q * y - r * x]]
        for p, q, r in ((a, b, -a), (-a, -b, a), (-1, 0, -1))
    ]
    return np.array(frame), (long, short), np.array(mirrors)
