"""Keeping finished results on disk, so that an interrupted run can go on."""

import contextlib
import hashlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from dermoscopy._about import VERSION
from dermoscopy._parallel import Failure, attempt_each
from dermoscopy.reading.lesion import Lesion


def _stamp(source: object) -> object:
    """What changes whenever a file does. The change time cannot be set back."""
    if not isinstance(source, str):
        return None
    try:
        found = os.stat(source)  # noqa: PTH116 (pathlib is slow)
    except OSError:
        return None
    return source, found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino


@contextlib.contextmanager
def resumable(
    job: Callable[[Lesion], bytes],
    lesions: Sequence[Lesion],
    n_jobs: int,
    *,
    recipe: object,
    path: Path,
) -> Iterator[tuple[Iterator[bytes | Failure], int]]:
    """Finish the job, then yield every lesion's result and the number that were reused.

    `recipe` is whatever else the results depend on. The journal at `path` is removed when
    the block ends without an error. Failures are not kept, so they are tried again.
    """
    base = repr((VERSION, recipe))
    keys = [
        hashlib.sha256(repr((base, x.id, _stamp(x.image), _stamp(x.mask))).encode()).digest()
        for x in lesions
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with contextlib.closing(sqlite3.connect(path)) as journal:
            journal.execute("CREATE TABLE IF NOT EXISTS done (key BLOB PRIMARY KEY, result BLOB)")
            done = {key for (key,) in journal.execute("SELECT key FROM done")}
            todo = [index for index, key in enumerate(keys) if key not in done]
            failures: dict[int, Failure] = {}
            results, saved = attempt_each(job, [lesions[i] for i in todo], n_jobs), time.monotonic()
            try:
                for index, result in zip(todo, results, strict=True):
                    if isinstance(result, Failure):
                        failures[index] = result
                    else:
                        journal.execute("REPLACE INTO done VALUES (?, ?)", (keys[index], result))
                    if time.monotonic() > saved + 0.5:
                        journal.commit()
                        saved = time.monotonic()
            finally:
                journal.commit()
            query = "SELECT result FROM done WHERE key = ?"
            stored = (
                failures.get(index) or journal.execute(query, (key,)).fetchone()[0]
                for index, key in enumerate(keys)
            )
            yield stored, len(keys) - len(todo)
    except sqlite3.Error as error:
        raise OSError(f"{path}: {error}; if no other run is using this file, delete it") from error
    path.unlink(missing_ok=True)
