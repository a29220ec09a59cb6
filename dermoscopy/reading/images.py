"""Any supported image as upright 8-bit RGB."""

import io
import os

import numpy as np
from PIL import Image

from dermoscopy._types import Array, PathLike, Pixels, Source
from dermoscopy.reading.files import (
    DICOM_SUFFIXES,
    check_size,
    decode_plain_jpeg,
    describe,
    naming,
    open_picture,
)

_GREYSCALE = "it is greyscale, and the method needs colour"


def read_image(source: Source) -> tuple[Pixels, int]:
    """Return height x width x 3 bytes, and the EXIF orientation that was applied."""
    with naming(describe("image", source)):
        pixels, orientation = _decode(source)
        if _is_grey_photograph(pixels):
            raise ValueError(_GREYSCALE)
    return np.ascontiguousarray(pixels), orientation


def _decode(source: Source) -> tuple[Pixels, int]:
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source).lower()
        if name.endswith((".jpg", ".jpeg")) and (pixels := decode_plain_jpeg(source)) is not None:
            return pixels, 1
        if name.endswith(DICOM_SUFFIXES):
            return _from_dicom(source), 1
    elif not isinstance(source, Image.Image):
        return _from_array(np.asarray(source)), 1
    picture, orientation = open_picture(source)
    return _from_picture(picture), orientation


def _from_array(array: Array) -> Pixels:
    if array.ndim == 2 or (array.ndim == 3 and array.shape[2] == 1):
        raise ValueError(_GREYSCALE)
    if array.ndim != 3 or array.shape[2] not in (3, 4):
        raise ValueError(f"expected an RGB array of height x width x 3, not {array.shape}")
    check_size(array.shape[1], array.shape[0])
    if array.dtype.kind == "f":
        if not (array.min() >= -1e-3 and array.max() <= 1.001):
            raise ValueError("floats must be finite and lie in 0..1; divide 0..255 values by 255")
        array = (np.multiply(array, 255, dtype=np.float32) + 0.5).astype(np.uint8)
    if array.dtype != np.uint8:
        raise ValueError(f"the range of {array.dtype} is ambiguous; give uint8, or floats in 0..1")
    if array.shape[2] == 4 and array[..., 3].min() < 255:
        raise ValueError("a fourth channel may be alpha or CMYK black; give a Pillow image or RGB")
    return array[..., :3]


def _from_picture(picture: Image.Image) -> Pixels:
    if picture.mode == "RGB":
        return np.asarray(picture)
    if Image.getmodebase(picture.mode) == "L" and picture.mode != "P":
        raise ValueError(_GREYSCALE)
    if picture.mode == "CMYK" and picture.info.get("icc_profile"):
        return _from_inks(picture)
    if not picture.has_transparency_data:
        return np.asarray(picture.convert("RGB"))
    rgba = np.asarray(picture.convert("RGBA"))
    visible = rgba[..., 3:] > 0
    # What cannot be seen is not skin, so it becomes black like a frame.
    return rgba[..., :3] * visible if visible.any() else rgba[..., :3]


def _from_inks(picture: Image.Image) -> Pixels:
    from PIL import ImageCms

    try:
        profile, srgb = io.BytesIO(picture.info["icc_profile"]), ImageCms.createProfile("sRGB")
        return np.asarray(ImageCms.profileToProfile(picture, profile, srgb, outputMode="RGB"))
    except ImageCms.PyCMSError as error:
        raise ValueError(f"its CMYK colour profile is damaged ({error})") from error


def _from_dicom(path: PathLike) -> Pixels:
    try:
        import pydicom.pixels
    except ImportError:
        raise ValueError("reading DICOM needs pydicom: install the 'dicom' extra") from None
    with open(path, "rb") as file:  # noqa: PTH123
        try:
            header = pydicom.dcmread(file, stop_before_pixels=True)
            check_size(header.Columns, header.Rows)
            pixels = pydicom.pixels.pixel_array(file, index=0)  # YBR comes back as RGB
            bits = header.BitsStored
            if header.PhotometricInterpretation == "PALETTE COLOR":
                pixels = pydicom.pixels.apply_color_lut(pixels, header)
                bits = 8 * pixels.itemsize
        except ValueError:
            raise
        except Exception as error:  # pydicom has no base class for damaged files
            raise OSError(f"not a readable DICOM image ({error})") from error
    return _from_array((pixels >> max(bits - 8, 0)).astype(np.uint8))


def _is_grey_photograph(pixels: Pixels) -> bool:
    """Whether greyscale was saved as RGB. Blank pictures and flat drawings do not count."""
    red, green, blue = pixels[len(pixels) // 2, pixels.shape[1] // 2].tolist()
    if not red == green == blue:
        return False
    step = max(1, min(pixels.shape[:2]) // 100)
    sample = pixels[::step, ::step]
    return bool((sample == sample[..., :1]).all()) and len(np.unique(sample[..., 0])) > 16
