"""Choosing where joblib runs a command's work."""

import contextlib
from collections.abc import Iterator

from dermoscopy._parallel import show_progress

#: From this many images, starting processes pays: threads share the interpreter's lock.
_MANY = 3000


@contextlib.contextmanager
def workers(count: int, scheduler: str | None) -> Iterator[None]:
    """Run `count` images on threads, on local processes, or on a Dask cluster."""
    with contextlib.ExitStack() as stack:
        stack.callback(show_progress.reset, show_progress.set(True))
        if scheduler or count >= _MANY:
            import joblib

            if scheduler:
                stack.enter_context(_client(scheduler))
            stack.enter_context(joblib.parallel_config("dask" if scheduler else "loky"))
        yield


def _client(scheduler: str) -> contextlib.AbstractContextManager[object]:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("--scheduler needs Dask: install the 'dask' extra") from None
    return Client(scheduler, timeout=10)
