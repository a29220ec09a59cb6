"""Sums over a lesion's structure: detail at one scale, slopes, and local patterns.

Lesion pixels must lie at least `radius`, and at least one pixel, inside the window.
"""

from libc.math cimport fabsf, sqrtf
from libc.stdint cimport int64_t, uint8_t

from common cimport RIM, SKIN, dispatched


cdef dispatched add_detail(
    const float[:, :, ::1] fine, const float[:, :, ::1] coarse, const uint8_t[:, ::1] zones,
    double[:, ::1] out,
) noexcept nogil:
    cdef Py_ssize_t y, x, k
    cdef float d, r, b, spot
    cdef float[12] lesion
    cdef float[3] skin
    for y in range(zones.shape[0]):
        for k in range(12):
            lesion[k] = 0
        skin[0] = skin[1] = skin[2] = 0
        for x in range(zones.shape[1]):
            d = fine[0, y, x] - coarse[0, y, x]
            r = fine[1, y, x] - coarse[1, y, x]
            b = fine[2, y, x] - coarse[2, y, x]
            if zones[y, x] <= RIM:
                spot = <float>0.5 * (d + fabsf(d))
                lesion[0] += fabsf(d)
                lesion[1] += fabsf(r)
                lesion[2] += fabsf(b)
                lesion[3] += d * d
                lesion[4] += r * r
                lesion[5] += b * b
                lesion[6] += d * r
                lesion[7] += d * b
                lesion[8] += r * b
                lesion[9] += spot * d
                lesion[10] += spot * r
                lesion[11] += spot * b
            elif zones[y, x] == SKIN:
                skin[0] += fabsf(d)
                skin[1] += fabsf(r)
                skin[2] += fabsf(b)
        for k in range(12):
            out[0, k] += lesion[k]
        for k in range(3):
            out[1, k] += skin[k]
    return 0


def detail_sums(
    const float[:, :, ::1] fine, const float[:, :, ::1] coarse, const uint8_t[:, ::1] zones,
    double[:, ::1] out,
):
    """Sum the difference of two blurs of three planes.

    Row 0, over the lesion: 3 magnitudes, 3 squares, 3 products, and each plane times the
    positive part of the first. Row 1, over the skin: the 3 magnitudes.
    """
    with nogil:
        add_detail(fine, coarse, zones, out)


def slope_sums(
    const float[:, :, :] blurs, const uint8_t[:, ::1] zones, const double[:, ::1] frame,
    double[:, :, ::1] out,
):
    """Sum the gradient of each blur by sector of the rim, with the interior as a ninth.

    `out[sector, blur]` gets its length, its outward part, that part's size, and a count.
    `frame` holds the pigment's centre and its two axes, each over its standard deviation.
    """
    cdef Py_ssize_t y, x, k, sector
    cdef float dy, dx, along, across, unit, down, right, outward
    with nogil:
        for y in range(zones.shape[0]):
            for x in range(zones.shape[1]):
                if zones[y, x] > RIM:
                    continue
                dy, dx = <float>(y - frame[0, 0]), <float>(x - frame[0, 1])
                sector = 8
                if zones[y, x] == RIM:
                    along = <float>frame[1, 0] * dy + <float>frame[1, 1] * dx
                    across = <float>frame[2, 0] * dy + <float>frame[2, 1] * dx
                    sector = 4 * (along > 0) + 2 * (across > 0) + (fabsf(along) > fabsf(across))
                unit = 1 / (sqrtf(dy * dy + dx * dx) + <float>0.5)
                for k in range(blurs.shape[0]):
                    down = <float>0.5 * (blurs[k, y + 1, x] - blurs[k, y - 1, x])
                    right = <float>0.5 * (blurs[k, y, x + 1] - blurs[k, y, x - 1])
                    outward = (down * dy + right * dx) * unit
                    out[sector, k, 0] += sqrtf(down * down + right * right)
                    out[sector, k, 1] += outward
                    out[sector, k, 2] += fabsf(outward)
                    out[sector, k, 3] += 1


cdef dispatched add_patterns(
    const float[:, ::1] plane, const uint8_t[:, ::1] zones, Py_ssize_t radius,
    Py_ssize_t diagonal, float margin, int64_t[::1] out,
) noexcept nogil:
    cdef Py_ssize_t y, x, i, n, width = zones.shape[1]
    cdef Py_ssize_t down = radius * width, falling = diagonal * (width + 1)
    cdef Py_ssize_t rising = diagonal * (width - 1)
    cdef const float* p
    cdef float level
    cdef int[64] codes
    for y in range(radius, zones.shape[0] - radius):
        for x in range(radius, width - radius, 64):
            n, p = min(64, width - radius - x), &plane[y, x]
            for i in range(n):
                level = p[i] + margin
                codes[i] = (
                    <int>(p[i + radius] > level) | <int>(p[i + falling] > level) << 1
                    | <int>(p[i + down] > level) << 2 | <int>(p[i + rising] > level) << 3
                    | <int>(p[i - radius] > level) << 4 | <int>(p[i - falling] > level) << 5
                    | <int>(p[i - down] > level) << 6 | <int>(p[i - rising] > level) << 7)
            for i in range(n):
                if zones[y, x + i] <= RIM:
                    out[codes[i]] += 1
    return 0


def pattern_counts(
    const float[:, ::1] plane, const uint8_t[:, ::1] zones, Py_ssize_t radius,
    Py_ssize_t diagonal, float margin, int64_t[::1] out,
):
    """Count the lesion's pixels by which of 8 neighbours, in a circle, exceed them by `margin`."""
    with nogil:
        add_patterns(plane, zones, radius, diagonal, margin, out)
