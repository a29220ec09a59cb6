"""The container of a model file: a zip of one JSON document and .npy arrays."""

import io
import json
import math
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike

from dermoscopy._atomic import replacing
from dermoscopy._types import Array, PathLike

_DOCUMENT = "model.json"
_MAX_DOCUMENT_BYTES = 1_000_000
_MAX_ARRAY_BYTES = 100_000_000


def write_archive(path: PathLike, document: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Write atomically. Equal content gives equal bytes."""
    members = {_DOCUMENT: json.dumps(document, indent=1, allow_nan=False).encode()}
    for name, array in arrays.items():
        np.save(content := io.BytesIO(), np.ascontiguousarray(array), allow_pickle=False)
        members[f"{name}.npy"] = content.getvalue()
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


class Archive:
    """Reads members, each only after its declared size has been checked."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.document: dict[str, Any] = json.loads(self._read(_DOCUMENT, _MAX_DOCUMENT_BYTES))

    def _read(self, name: str, limit: int) -> bytes:
        member = self._archive.getinfo(name)
        if member.file_size > limit:
            raise ValueError(f"{name} is too large")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} has an unknown compression")
        with self._archive.open(member) as content:
            return content.read(member.file_size)

    def array(self, name: str, dtype: DTypeLike, *shape: int | None) -> Array:
        """An array of ordinary numbers with this type and shape; None allows any length."""
        data = self._read(f"{name}.npy", _MAX_ARRAY_BYTES)
        npy.read_magic(header := io.BytesIO(data))
        found, fortran, found_type = npy.read_array_header_1_0(header)
        fits = len(found) == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, found, strict=True)
        )
        if fortran or found_type != np.dtype(dtype) or not fits:
            raise ValueError(f"{name} has the wrong type or shape")
        if math.prod(found) * found_type.itemsize != len(data) - header.tell():
            raise ValueError(f"{name} does not have its declared size")
        array = np.frombuffer(data, found_type, offset=header.tell()).reshape(found)
        if (
            found_type.kind == "f"
            and not -1e30 < array.min(initial=0) <= array.max(initial=0) < 1e30
        ):
            raise ValueError(f"{name} holds NaN or an absurd number")
        return array
