"""Area-averaged resizing of pictures, and smooth enlargement of a map into a mask."""

from libc.stdint cimport uint8_t

from common cimport dispatched


cdef dispatched average_areas(
    const uint8_t[:, :, ::1] source, uint8_t[:, :, ::1] out, float[::1] line
) noexcept nogil:
    cdef Py_ssize_t height = source.shape[0], width = source.shape[1], depth = source.shape[2]
    cdef Py_ssize_t rows = out.shape[0], columns = out.shape[1]
    cdef Py_ssize_t y, x, i, c, k, start, stop, n = width * depth
    cdef float weight, red, green, blue
    cdef const uint8_t* pixels
    cdef float* sums = &line[0]
    cdef float gain = 1 / (<float>height * <float>width)
    # A source pixel is `rows` units high and an output pixel `height`; likewise across.
    for y in range(rows):
        for i in range(n):
            sums[i] = 0
        start, stop = y * height, (y + 1) * height
        for k in range(start // rows, (stop + rows - 1) // rows):
            weight = min(stop, (k + 1) * rows) - max(start, k * rows)
            pixels = &source[k, 0, 0]
            for i in range(n):
                sums[i] += weight * pixels[i]
        k = 0
        for x in range(columns):
            start, stop = x * width, (x + 1) * width
            red = green = blue = 0
            while start < stop:
                i = min(stop, (k + 1) * columns)
                weight = i - start
                red += weight * line[k * depth]
                if depth == 3:
                    green += weight * line[3 * k + 1]
                    blue += weight * line[3 * k + 2]
                k += i == (k + 1) * columns
                start = i
            out[y, x, 0] = <uint8_t>(red * gain + <float>0.5)
            if depth == 3:
                out[y, x, 1] = <uint8_t>(green * gain + <float>0.5)
                out[y, x, 2] = <uint8_t>(blue * gain + <float>0.5)
    return 0


def resize(const uint8_t[:, :, ::1] source, uint8_t[:, :, ::1] out, float[::1] line):
    """Set each output pixel to the mean of the area that it covers.

    Pictures have one or three channels. `line` is scratch for one source row.
    """
    with nogil:
        average_areas(source, out, line)


cdef inline Py_ssize_t locate(
    Py_ssize_t i, Py_ssize_t size, Py_ssize_t source_size, float* fraction
) noexcept nogil:
    """The source sample at or before the centre of output pixel i, and the way to the next."""
    cdef double place = min(max((i + 0.5) * source_size / size - 0.5, 0.0), source_size - 1.0)
    cdef Py_ssize_t before = min(<Py_ssize_t>place, source_size - 2)
    fraction[0] = <float>(place - before)
    return before


cdef dispatched positive_part(
    const float[:, ::1] source, uint8_t[:, ::1] out, float[:, ::1] lines
) noexcept nogil:
    cdef Py_ssize_t y, x, k, row, loaded = -1, width = out.shape[1]
    cdef float down, across
    cdef float* upper = &lines[0, 0]
    cdef float* lower = &lines[1, 0]
    cdef uint8_t* pixels
    for y in range(out.shape[0]):
        row = locate(y, out.shape[0], source.shape[0], &down)
        if row != loaded:
            loaded = row
            for x in range(width):
                k = locate(x, width, source.shape[1], &across)
                upper[x] = source[row, k] + across * (source[row, k + 1] - source[row, k])
                lower[x] = (source[row + 1, k]
                            + across * (source[row + 1, k + 1] - source[row + 1, k]))
        pixels = &out[y, 0]
        for x in range(width):
            pixels[x] = upper[x] + down * (lower[x] - upper[x]) > 0
    return 0


def outline(const float[:, ::1] source, uint8_t[:, ::1] out, float[:, ::1] lines):
    """Mark where the bilinear enlargement of a map of at least 2 x 2 is positive.

    `lines` is scratch for two output rows.
    """
    with nogil:
        positive_part(source, out, lines)
