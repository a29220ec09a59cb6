"""Keeping finished measurements on disk, so that an interrupted run can go on."""

import contextlib
import functools
import hashlib
import io
import os
import pickle
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from dermoscopy._about import VERSION
from dermoscopy.datasets.lesion import Lesion
from dermoscopy.datasets.parallel import Failure, attempt_each

_SECONDS_PER_COMMIT = 0.5
#: A store may hold what an output does, photographs included, and that may be private.
_PRIVATE = 0o600
#: All that a stored result may refer to, so that reading a store runs no other code.
_LOADABLE = {
    "dermoscopy.methods.samples": ("Sample", "Histogram", "Context"),
    "dermoscopy.models.answers": ("Answer",),
    "dermoscopy.datasets.parallel": ("Failure",),
    "numpy": ("dtype", "ndarray"),
    "numpy._core.numeric": ("_frombuffer",),
    "numpy._core.multiarray": ("_reconstruct", "scalar"),
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name not in _LOADABLE.get(module, ()):
            raise sqlite3.DatabaseError(f"it refers to {module}.{name}")
        return super().find_class(module, name)


class Store:
    """Results by a key of all that they depend on. Failures are not kept, but tried again."""

    def __init__(self, database: sqlite3.Connection, *, shared: bool) -> None:
        self._database, self._shared, self.reused = database, shared, 0
        if not shared:  # a second run is refused at once, and so cannot slip in after a commit
            database.executescript(
                "PRAGMA busy_timeout = 0; BEGIN IMMEDIATE; PRAGMA busy_timeout = 5000"
            )
        database.execute("CREATE TABLE IF NOT EXISTS done (key BLOB PRIMARY KEY, result BLOB)")
        self._commit()

    def _commit(self) -> None:
        self._database.commit()
        if not self._shared:  # an open transaction keeps a second run out
            self._database.execute("BEGIN IMMEDIATE")

    def results[T](
        self,
        job: Callable[[Lesion], T],
        recipe: object,
        lesions: Sequence[Lesion],
        n_jobs: int | None,
    ) -> Iterator[T | Failure]:
        """Finish the job, then give the results one at a time."""
        base = hashlib.sha256(repr((VERSION, _package_stamp(), recipe)).encode()).digest()
        keys = [hashlib.sha256(repr((base, _identity(x))).encode()).digest() for x in lesions]
        done = {key for (key,) in self._database.execute("SELECT key FROM done")}
        todo = [row for row, key in enumerate(keys) if key not in done]
        self.reused += len(keys) - len(todo)
        failures, saved = {}, time.monotonic()
        for row, result in zip(
            todo, attempt_each(job, [lesions[n] for n in todo], n_jobs), strict=True
        ):
            if isinstance(result, Failure):
                failures[row] = result
            else:
                self._database.execute(
                    "REPLACE INTO done VALUES (?, ?)", (keys[row], pickle.dumps(result, 5))
                )
            if time.monotonic() > saved + _SECONDS_PER_COMMIT:
                self._commit()
                saved = time.monotonic()
        self._commit()
        return (failures.get(row) or self._stored(key) for row, key in enumerate(keys))

    def _stored(self, key: bytes) -> Any:
        (content,) = self._database.execute(
            "SELECT result FROM done WHERE key = ?", (key,)
        ).fetchone()
        return _Unpickler(io.BytesIO(content)).load()


_current: ContextVar[Store | None] = ContextVar("store", default=None)


@contextlib.contextmanager
def resumable(path: Path, *, keep: bool = False) -> Iterator[Store]:
    """Keep what `results` gives in this file, and remove it if the block ends without an error.

    With `keep`, the file stays, and several runs may use it at once.
    """
    made = [folder for folder in path.parents if not folder.exists()]
    path.parent.mkdir(parents=True, exist_ok=True)
    empty = False
    try:
        if not path.exists():
            path.touch(0o666 if keep else _PRIVATE)
        with contextlib.closing(sqlite3.connect(path)) as database:
            token = _current.set(store := Store(database, shared=keep))
            try:
                yield store
            except ValueError:  # bad input, which another run will not get past
                empty = not store.reused
                raise
            finally:
                _current.reset(token)
                database.commit()
                empty |= not database.execute("SELECT 1 FROM done").fetchone()
        empty = True
    except sqlite3.Error as error:
        raise OSError(f"{path}: {_with_remedy(error)}") from error
    finally:
        if empty and not keep:
            path.unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                for folder in made:
                    folder.rmdir()


def _with_remedy(error: sqlite3.Error) -> str:
    if "locked" in str(error):
        return "another run is writing the same output; wait for it, or choose another"
    if "full" in str(error) or "I/O" in str(error):
        return f"{error}; free some space and run again"
    return f"{error}; delete this file and run again"


def results[T](
    job: Callable[[Lesion], T], recipe: object, lesions: Sequence[Lesion], n_jobs: int | None
) -> Iterator[T | Failure]:
    """Each lesion's result in order. `recipe` is whatever else the results depend on."""
    store = _current.get()
    in_files = (isinstance(x.image, str) and isinstance(x.mask, str | None) for x in lesions)
    if store and len(lesions) > 1 and all(in_files):
        return store.results(job, recipe, lesions, n_jobs)
    return attempt_each(job, lesions, n_jobs)


def _identity(lesion: Lesion) -> object:
    return lesion.id, _stamp(lesion.image), _stamp(lesion.mask), lesion.skin, lesion.metadata


def _stamp(source: object) -> object:
    """What changes with a file. Except on Windows, the change time cannot be set back."""
    if not isinstance(source, str):
        return None
    try:
        found = os.stat(source)  # noqa: PTH116 (pathlib is slow)
    except OSError:
        return None
    return source, found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino


@functools.cache
def _package_stamp() -> object:
    """What changes with this package's code or weights, or with a library that decodes."""
    from importlib import metadata

    root = Path(__file__).parent.parent
    files = sorted(path for path in root.rglob("*.*") if path.parent.name != "__pycache__")
    libraries = map(metadata.version, ("numpy", "pillow", "simplejpeg"))
    return [_stamp(str(path)) for path in files], list(libraries)
