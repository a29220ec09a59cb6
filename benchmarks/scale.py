"""How the commands' time and memory grow, apart from the network's fixed time for each image.

Usage: python -m benchmarks.scale DATA_FOLDER

No image is read in a timed run. Each row of a long manifest gets the measurement of one of a few
real images, with noise added and a random fingerprint, so this measures no accuracy.
"""

import csv
import dataclasses
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

from benchmarks.data import outside_test, some_of
from benchmarks.timing import compile_sources
from dermoscopy.cli import main as run_command
from dermoscopy.datasets.copies import FINGERPRINT_BYTES
from dermoscopy.measuring.labelled import measure_methods
from dermoscopy.methods.samples import Sample
from dermoscopy.network.measuring import EncoderMethod
from dermoscopy.network.method import NetworkMethod
from dermoscopy.preprocessing.picture import Reader

REAL_IMAGES, COUNTS, IMAGES_PER_PATIENT, NOISE = 400, (1_000, 10_000), 4, 0.05
COMMANDS = (
    "train --classes diagnosis", "evaluate", "evaluate --classes diagnosis", "audit", "train",
    "predict --per patient",
)  # fmt: skip


def write_manifest(path: Path, diagnoses: np.ndarray, count: int) -> None:
    rows = (
        (f"{n}.jpg", diagnoses[n % len(diagnoses)], n // IMAGES_PER_PATIENT) for n in range(count)
    )
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("image", "diagnosis", "patient_id"), *rows])


def timed(arguments: list[str], samples: list[Sample]) -> tuple[float, float]:
    """The seconds that a command takes, and the most megabytes that this process has held."""
    rng = np.random.default_rng(0)
    picture = SimpleNamespace(fingerprint=lambda: rng.bytes(FINGERPRINT_BYTES))

    def measure(method: EncoderMethod, reader: Reader, purpose: str) -> Sample:
        real = samples[int(reader.lesion.id) % len(samples)]
        noise = 1 + NOISE * rng.standard_normal(real.features.shape, np.float32)
        context = real.context._replace(fingerprint=picture.fingerprint())
        return dataclasses.replace(real, features=real.features * noise, context=context)

    start = time.perf_counter()
    with (
        mock.patch.object(EncoderMethod, "measure", measure),
        mock.patch.object(Reader, "picture", lambda _: picture),
    ):
        if run_command([*arguments, "--jobs", "1", "--overwrite"], standalone_mode=False):
            raise RuntimeError(f"{arguments} failed")
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def main(folder: Path, scratch: Path) -> None:
    data = some_of(outside_test(folder, "ham10000"), REAL_IMAGES)
    measured, (samples,) = measure_methods([(NetworkMethod({}), "train")], data, -1).complete()
    for count in COUNTS:
        write_manifest(scratch / f"{count}.csv", measured.data.diagnoses, count)
    for n in range(max(COUNTS)):
        (scratch / f"{n}.jpg").write_text(str(n))  # files with the same bytes would be one lesion
    print("| Command |", " | ".join(f"{count:,} images" for count in COUNTS), "| Growth in time |")
    for number, command in enumerate(COMMANDS):
        found = []
        for count in COUNTS:
            output = str(scratch / f"output{number}")
            arguments = [*command.split(), str(scratch / f"{count}.csv"), "-o", output]
            with ProcessPoolExecutor(1) as process:
                found.append(process.submit(timed, arguments, samples).result())
        cells = " | ".join(f"{seconds:.0f} s, {megabytes:,.0f} MB" for seconds, megabytes in found)
        print(f"| `{command}` | {cells} | {found[1][0] / found[0][0]:.1f}x |", flush=True)


if __name__ == "__main__":
    compile_sources()
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
