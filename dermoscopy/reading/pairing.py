"""Finding the files in a folder, and which mask belongs to which image."""

import contextlib
import filecmp
import functools
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dermoscopy.reading.files import DICOM_SUFFIXES, IMAGE_SUFFIXES
from dermoscopy.reading.tables import fold

MAX_FILES = 3_000_000
_MASK = r"(lesion[ _-]?)?(masks?|segmentation)"
_MASK_NAME = re.compile(rf"(^|[ _.-]+){_MASK}$|^{_MASK}[ _.-]+")
#: These endings mark a mask only where an image has the rest of the name.
_MAYBE_MASK_NAME = re.compile(r"[ _.-]+(lesion|seg|gt|label|border|contour|expert|novice)$")
_IMAGE_NAME = re.compile(r"(^|[ _.-]+)(image|img)$|^(image|img)[ _.-]+")
_NEITHER = re.compile(r"_(superpixels|attribute_\w+|globules|streaks|features)$")
_MASK_WORDS = re.compile(r"\b(masks?|segmentations?|segs?|ground ?truths?|gt|annotations|labels)\b")
_IMAGE_WORDS = re.compile(r"\b(images?|imgs?|photos?|pictures?|input|jpe?g)\b")


class File(NamedTuple):
    """A file, the folders from the data set's root down to it, and its name for pairing."""

    path: str
    folders: tuple[str, ...]
    key: str
    suffix: str


def split_name(name: str) -> tuple[str, str]:
    """A file name as written, without its suffix, and that suffix if it is one that we read."""
    stem, dot, suffix = name.rpartition(".")
    suffix = dot + suffix.lower()
    return (stem, suffix) if suffix in (*IMAGE_SUFFIXES, ".json") else (name, "")


def as_file(path: str, folders: tuple[str, ...] = ()) -> File:
    stem, suffix = split_name(os.path.basename(path))  # noqa: PTH119 (pathlib is slow)
    return File(path, folders, fold(stem).replace("_downsampled", ""), suffix)


def walk(root: Path, notes: list[str]) -> Iterator[File]:
    """Every file below `root` that is not hidden, in name order. Closed folders go in `notes`."""

    def note(error: OSError) -> None:
        notes.append(f"skipped the folder {Path(error.filename).name}: {error.strerror}")

    count, seen = 0, set()
    for folder, subfolders, names in os.walk(root, onerror=note, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not (name.startswith((".", "__MACOSX")) or name.lower().endswith("_roi"))
        )
        folders = Path(folder).relative_to(root).parts
        if (count := count + len(names)) > MAX_FILES:
            raise ValueError(f"{root}: a data set may have at most {MAX_FILES:,} files")
        for name in sorted(names):
            if not name.startswith((".", "~$")):
                yield as_file(f"{folder}{os.sep}{name}", folders)


@functools.lru_cache(maxsize=4096)
def _read_folders(folders: tuple[str, ...]) -> tuple[bool, tuple[str, ...]]:
    """Whether the nearest folder that says so holds masks, and the folders without such words."""
    holds_masks, place = False, []
    for folder in folders:
        words = re.sub(r"[\W_]+", " ", fold(folder))
        words, mask_words = _MASK_WORDS.subn("", words)
        words, image_words = _IMAGE_WORDS.subn("", words)
        if mask_words or image_words:
            holds_masks = not image_words
        place += words.split()
    return holds_masks, tuple(place)


def _is_labelme(file: File) -> bool:
    with contextlib.suppress(OSError), Path(file.path).open("rb") as content:
        return re.search(rb'"(shapes|imageData)"', content.read(65536)) is not None
    return False


def _only(files: Sequence[File], what: str) -> File:
    """The one file among several that are meant for the same thing."""
    plain = [file for file in files if file.suffix not in (*DICOM_SUFFIXES, ".json")]
    first, *others = plain or files
    for other in others:
        if not filecmp.cmp(first.path, other.path, shallow=False):
            names = [Path(*file.folders[-1:], Path(file.path).name) for file in (first, other)]
            raise LookupError(f"{what} may be {names[0]} or {names[1]}; remove or rename one")
    return first


class Files:
    """The images and masks among some files, indexed by name."""

    def __init__(self, files: Iterable[File]) -> None:
        self._all = [file for file in files if file.suffix and not _NEITHER.search(file.key)]
        pictures = [file for file in self._all if file.suffix != ".json"]
        keys = {file.key for file in pictures}
        # If all lies in folders such as "segmentation data", their names mean nothing.
        trust_folders = not all(_read_folders(file.folders)[0] for file in pictures)
        self.images: list[File] = []
        self.masks: list[File] = []
        self._masks = defaultdict[object, list[File]](list)
        self._places = defaultdict[str, set[tuple[str, ...]]](set)
        for file in self._all:
            in_mask_folder, place = _read_folders(file.folders)
            in_mask_folder &= trust_folders
            key, named_mask = _MASK_NAME.subn("", file.key, 1)
            shorter = _MAYBE_MASK_NAME.sub("", key)
            if not named_mask and shorter != key and shorter in keys:
                key, named_mask = shorter, True
            key = _IMAGE_NAME.sub("", key)
            if file.suffix == ".json" and not _is_labelme(file):
                continue
            if named_mask or in_mask_folder or file.suffix == ".json":
                self.masks.append(file)
                self._masks[key].append(file)
                self._masks[key, place].append(file)
            else:
                self.images.append(file)
                self._places[key].add(place)

    def mask_of(self, image: File) -> File | None:
        """The mask with the image's name. Where images share a name, folders must agree too."""
        key = _IMAGE_NAME.sub("", image.key)
        found = self._masks.get((key, _read_folders(image.folders)[1]))
        if not found and len(self._places[key]) == 1:
            found = self._masks.get(key)
        return _only(found, "its mask") if found else None

    @functools.cached_property
    def _index(self) -> dict[tuple[str, str], list[File]]:
        index = defaultdict(list)
        for file in self._all:
            index[file.key.lstrip("0"), ""].append(file)
            if file.folders:
                index[file.key.lstrip("0"), fold(file.folders[-1])].append(file)
        return index

    @functools.cached_property
    def _mask_set(self) -> set[File]:
        return set(self.masks)

    def find(self, cell: str, role: str) -> File:
        """The image or mask that a table's cell names, as an id, a file name or a path."""
        *folders, name = re.split(r"[\\/]+", cell)
        wanted = as_file(name)
        tail = [fold(folder) for folder in folders if folder not in ("", ".", "..")]
        # Spreadsheets drop leading zeros, so the index does too; an exact name comes first.
        stem = wanted.key.lstrip("0")
        found = self._index.get((stem, tail[-1] if tail else ""), [])
        if re.match(r"[\\/]|\w:", cell):  # an absolute path from another machine
            found, tail = found or self._index.get((stem, ""), []), []
        found = [
            file
            for file in found
            if (file.suffix == wanted.suffix if wanted.suffix else file.suffix != ".json")
            and all(a == fold(b) for a, b in zip(tail[::-1], file.folders[::-1], strict=False))
        ]
        fitting = [file for file in found if (file in self._mask_set) == (role == "mask")]
        found = fitting or (found if wanted.suffix else [])
        if not found:
            raise LookupError(f"{role} {name} was not found; add the file or correct its row")
        return _only([file for file in found if file.key == wanted.key] or found, f"its {role}")
