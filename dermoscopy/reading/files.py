"""Opening picture files within the size limit."""

import contextlib
import io
import os
import re
import struct
import threading
from collections.abc import Iterator

import simplejpeg
from PIL import Image, UnidentifiedImageError

from dermoscopy._types import PathLike, Pixels

MAX_PIXELS = 100_000_000
DICOM_SUFFIXES = (".dcm", ".dicom")
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", *DICOM_SUFFIXES)
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, struct.error)
_shared_pictures = threading.Lock()


def check_size(width: int, height: int) -> None:
    """Refuse a picture without pixels, or with too many."""
    if min(width, height) < 1:
        raise ValueError(f"it has no pixels ({width}x{height})")
    if width * height > MAX_PIXELS:
        raise ValueError(f"{width}x{height} is above the limit of 100 megapixels; scale it down")


@contextlib.contextmanager
def naming(subject: str) -> Iterator[None]:
    """Put `subject` before the message of any input error raised inside."""
    try:
        yield
    except OSError as error:
        kind = type(error) if error.errno or type(error) is FileNotFoundError else OSError
        raise kind(f"{subject}: {error.strerror or error}") from error
    except ValueError as error:
        ours = type(error).__module__.startswith("dermoscopy")
        raise (type(error) if ours else ValueError)(f"{subject}: {error}") from error


def describe(role: str, source: object) -> str:
    """Name a file by its last part alone, since messages end up in shared outputs."""
    if isinstance(source, str | os.PathLike):
        return f"{role} {os.path.basename(source)}"  # noqa: PTH119 (on the per-image path)
    return role


def open_picture(source: PathLike | Image.Image) -> tuple[Image.Image, int]:
    """Decode a picture. Returns it upright, with the EXIF orientation that was applied."""
    if isinstance(source, Image.Image):
        with _shared_pictures:  # Pillow's lazy loading is not thread-safe
            return _decode(source)
    with open(source, "rb") as file:  # noqa: PTH123
        try:
            picture = Image.open(file, formats=_FORMATS)
        except UnidentifiedImageError:
            raise OSError("not a JPEG, PNG, BMP, TIFF or WebP picture, or damaged") from None
        except Image.DecompressionBombError:
            raise ValueError("above the limit of 100 megapixels; scale it down") from None
        except _DAMAGE as error:
            raise OSError(f"damaged or truncated ({error})") from error
        return _decode(picture)


def decode_plain_jpeg(path: PathLike) -> Pixels | None:
    """Decode an upright colour JPEG straight into an array, or leave the file to `open_picture`.

    The pixels are those that Pillow gives, without its two copies and its slow header parser.
    """
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        if os.fstat(file.fileno()).st_size > 4 * MAX_PIXELS:
            return None
        content = file.read()
    try:
        height, width, colors, _ = simplejpeg.decode_jpeg_header(content)
        if colors != "YCbCr" or height * width > MAX_PIXELS:
            return None
        if (
            content.find(b"Exif\0\0", 0, 1 << 17) > 0
            and _orientation(Image.open(io.BytesIO(content))) != 1
        ):
            return None
        return simplejpeg.decode_jpeg(content)
    except _DAMAGE as error:
        # Pillow would fill the lost part in without a word.
        if re.search("premature end|bad Huffman", str(error), re.IGNORECASE):
            raise OSError(f"damaged or truncated ({error})") from error
        return None


def _decode(picture: Image.Image) -> tuple[Image.Image, int]:
    check_size(*picture.size)
    try:
        # Pillow turns a TIFF upright as it loads, and drops the tag.
        applied = _orientation(picture) if picture.format == "TIFF" else 1
        picture.load()
        pending = _orientation(picture)
    except _DAMAGE as error:
        raise OSError(f"damaged or truncated ({error})") from error
    return upright(picture, pending), max(applied, pending)


def _orientation(picture: Image.Image) -> int:
    if picture.format != "TIFF" and "exif" not in picture.info:
        return 1
    value = picture.getexif().get(0x0112)
    return int(value) if value in _TURNS else 1


_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def upright(picture: Image.Image, orientation: int) -> Image.Image:
    """Turn stored pixels as an EXIF orientation says."""
    return picture.transpose(_TURNS[orientation]) if orientation in _TURNS else picture
