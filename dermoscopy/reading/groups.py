"""Which images must stay on one side of a split."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from dermoscopy.reading.records import Record


def _collisions(indices: Iterable[int], key: Callable[[int], Hashable]) -> list[list[int]]:
    """The sets of two or more indices with equal keys. Unreadable files have no key."""
    alike = defaultdict(list)
    for index in indices:
        try:
            alike[key(index)].append(index)
        except OSError:
            continue
    return [members for value, members in alike.items() if value != "" and len(members) > 1]


def identical_images(records: Sequence[Record]) -> list[list[int]]:
    """The sets of records whose image files have the same bytes."""
    paths = {index: record.image.path for index, record in enumerate(records) if record.image}

    def digest(index: int, whole: bool) -> bytes:
        with open(paths[index], "rb", buffering=0) as file:  # noqa: PTH123
            if whole:
                return hashlib.file_digest(file, "sha256").digest()
            file.seek(file.seek(0, os.SEEK_END) // 2)
            return file.read(256)

    same_size = _collisions(paths, lambda index: os.stat(paths[index]).st_size)  # noqa: PTH116
    similar = [s for some in same_size for s in _collisions(some, lambda i: digest(i, False))]
    return [s for some in similar for s in _collisions(some, lambda i: digest(i, True))]


def group_leaders(records: Sequence[Record], identical: list[list[int]]) -> list[int]:
    """For each record, the first that it is linked to by lesion, patient or bytes, transitively."""
    indices = range(len(records))
    leaders = list(indices)

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    lesions = _collisions(indices, lambda index: records[index].lesion)
    patients = _collisions(indices, lambda index: records[index].patient)
    for members in lesions + patients + identical:
        roots = {leader(member) for member in members}
        first = min(roots)
        for root in roots:
            leaders[root] = first
    return [leader(index) for index in indices]
