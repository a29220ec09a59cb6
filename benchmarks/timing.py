"""Timing two things side by side."""

import compileall
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL

import dermoscopy

Work = Callable[[], object]


def compare(
    name: str, ours: Work, baseline: str, theirs: Work, per: int = 1, rounds: int = 5
) -> None:
    """Alternate the two, and print the best time of each per item, and their ratio."""
    best = [float("inf")] * 2
    for _ in range(rounds):
        for side, work in enumerate((ours, theirs)):
            start = time.perf_counter()
            work()
            best[side] = min(best[side], (time.perf_counter() - start) / per * 1000)
    ratio = max(best) / min(best)
    verdict = f"{ratio:.2f}x faster" if best[0] <= best[1] else f"{ratio:.2f}x the time"
    print(f"| {name} | {best[0]:.2f} | {baseline} | {best[1]:.2f} | {verdict} |", flush=True)


def compile_sources() -> None:
    """Write the bytecode that pip would, so that no timed process has to compile its imports."""
    for folder in (Path(dermoscopy.__file__).parent, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)


def python(*arguments: object) -> None:
    """Run Python as a whole process."""
    if subprocess.call([sys.executable, *map(str, arguments)], stdout=DEVNULL, stderr=DEVNULL) > 1:
        raise RuntimeError(f"{arguments} failed")


def command(*arguments: object) -> Work:
    return lambda: python("-m", "dermoscopy", *arguments)
