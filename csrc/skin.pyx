"""The skin colour: outward ring growing over a grid of samples."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport abs
from libc.string cimport memset

cdef enum:
    FAR = 1 << 20


cdef struct Rule:
    int black  # a sample whose channels are all at most this is a frame
    int white  # one whose channels are all at least this is glare
    int tint  # percent of red that green and blue may reach
    int dim  # samples darker than this count less towards the median
    int darker, brighter  # percent of the median's brightness between which skin lies
    int hue  # most that a channel's share of the brightness may differ, in thousandths
    int near  # lesion areas of samples that give the median
    int ring  # lesion areas of skin that give the mean
    int fewest  # samples to take at least, for either
    int spare  # percent of the grid that must be skin before the corners are left out


cdef void grow_rings(const uint8_t[:, ::1] lesion, int32_t[:, ::1] rings) noexcept nogil:
    """Chessboard distance to the lesion. `rings` has a margin of one cell."""
    cdef Py_ssize_t y, x, height = lesion.shape[0], width = lesion.shape[1]
    cdef int32_t last
    for y in range(height + 2):
        for x in range(width + 2):
            rings[y, x] = FAR
    for y in range(1, height + 1):
        last = FAR
        for x in range(1, width + 1):
            last = min(rings[y - 1, x - 1], rings[y - 1, x], rings[y - 1, x + 1], last) + 1
            last = 0 if lesion[y - 1, x - 1] else last
            rings[y, x] = last
    for y in range(height, 0, -1):
        last = FAR
        for x in range(width, 0, -1):
            last = min(rings[y + 1, x - 1], rings[y + 1, x], rings[y + 1, x + 1], last) + 1
            last = min(last, rings[y, x])
            rings[y, x] = last


cdef int32_t reach(const int32_t* keys, Py_ssize_t n, int32_t[::1] tally,
                   Py_ssize_t wanted) noexcept nogil:
    """The least key that at least `wanted` of the keys do not exceed, or FAR."""
    cdef Py_ssize_t i, total = 0
    memset(&tally[0], 0, tally.shape[0] * sizeof(int32_t))
    for i in range(n):
        tally[keys[i]] += 1
    for i in range(tally.shape[0]):
        total += tally[i]
        if total >= wanted:
            return <int32_t>i
    return FAR


def mean_skin(
    const uint8_t[:, :, :] image, const uint8_t[:, ::1] lesion, const int32_t[:, ::1] radii,
    Rule rule, int32_t[:, ::1] rings, int32_t[:, ::1] work, int32_t[::1] tally,
    uint8_t[:, ::1] used,
):
    """Mark the skin samples in `used`.

    Returns their three colour sums, their count, the count of all usable samples, and the
    lesion's mean brightness.
    `radii` is each sample's distance beyond the central disc. `work` has four rows of one
    cell per sample, and `tally` is longer than any distance or radius.
    """
    cdef Py_ssize_t y, x, i, c, n = 0, usable = 0, area = 0, width = lesion.shape[1]
    cdef int32_t* places = &work[0, 0]
    cdef int32_t* colors = &work[1, 0]
    cdef int32_t* distances = &work[2, 0]
    cdef int32_t* outward = &work[3, 0]
    cdef int32_t[3][256] levels
    cdef int[3] median
    cdef int r, g, b, weight, light, anchor, limit, field
    cdef int64_t total = 0, running, red = 0, green = 0, blue = 0, count = 0, inside = 0
    with nogil:
        grow_rings(lesion, rings)
        for y in range(lesion.shape[0]):
            for x in range(width):
                r, g, b = image[y, x, 0], image[y, x, 1], image[y, x, 2]
                if lesion[y, x]:
                    area += 1
                    inside += r + g + b
                    continue
                places[n], colors[n] = <int32_t>(y * width + x), r << 16 | g << 8 | b
                distances[n], outward[n] = rings[y + 1, x + 1], radii[y, x]
                n += ((max(r, g, b) > rule.black) & (min(r, g, b) < rule.white)
                      & (100 * max(g, b) <= rule.tint * r))

        field = reach(outward, n, tally, lesion.shape[0] * width * rule.spare // 100)
        for i in range(n):
            places[usable], colors[usable], distances[usable] = places[i], colors[i], distances[i]
            usable += outward[i] <= field
        n, usable = usable, 0

        limit = reach(distances, n, tally, max(rule.near * area, rule.fewest))
        memset(levels, 0, sizeof(levels))
        for i in range(n):
            if distances[i] <= limit:
                weight = min(colors[i] >> 16, rule.dim)
                total += weight
                for c in range(3):
                    levels[c][colors[i] >> (16 - 8 * c) & 255] += weight
        for c in range(3):
            median[c] = 0
            running = levels[c][0]
            while 2 * running < total:
                median[c] += 1
                running += levels[c][median[c]]

        anchor = median[0] + median[1] + median[2]
        for i in range(n):
            r, g, b = colors[i] >> 16, colors[i] >> 8 & 255, colors[i] & 255
            light = r + g + b
            places[usable], colors[usable], distances[usable] = places[i], colors[i], distances[i]
            usable += (
                (rule.darker * anchor <= 100 * light) & (100 * light <= rule.brighter * anchor)
                & (1000 * max(abs(r * anchor - median[0] * light),
                              abs(g * anchor - median[1] * light),
                              abs(b * anchor - median[2] * light)) <= rule.hue * light * anchor))

        limit = reach(distances, usable, tally, max(rule.ring * area, rule.fewest))
        for i in range(usable):
            if distances[i] <= limit:
                red += colors[i] >> 16
                green += colors[i] >> 8 & 255
                blue += colors[i] & 255
                count += 1
                (&used[0, 0])[places[i]] = 1
    return red, green, blue, count, usable, inside / <double>area
