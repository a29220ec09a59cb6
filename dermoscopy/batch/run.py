"""The commands that turn each image into a row or a file."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from dermoscopy._about import prediction_text
from dermoscopy._atomic import TEMPORARY, replacing
from dermoscopy._parallel import Failure, attempt_each
from dermoscopy.batch import jobs
from dermoscopy.batch.journal import resumable
from dermoscopy.batch.outputs import mask_name, protect, write_csv
from dermoscopy.datasets import Dataset
from dermoscopy.features.catalog import FEATURES
from dermoscopy.reading.lesion import Lesion

Row = list[object]


class Run:
    """One pass over a data set, which remembers what failed and how much was resumed."""

    def __init__(self, data: Dataset, n_jobs: int) -> None:
        self.data, self.n_jobs = data, n_jobs
        self.failures: dict[str, str] = {}
        self.resumed = 0

    @contextlib.contextmanager
    def _results(
        self, job: Callable[[Lesion], bytes], recipe: object, output: Path | None
    ) -> Iterator[Iterator[tuple[Lesion, bytes | None, str]]]:
        """Each lesion with its result and status. With an output, a journal lies beside it."""

        def with_status(
            results: Iterator[bytes | Failure],
        ) -> Iterator[tuple[Lesion, bytes | None, str]]:
            for lesion, result in zip(self.data.lesions, results, strict=True):
                if isinstance(result, Failure):
                    self.failures[str(lesion.id)] = str(result)
                    yield lesion, None, str(result)
                else:
                    yield lesion, result, "ok"

        if output is None:
            yield with_status(attempt_each(job, self.data.lesions, self.n_jobs))
            return
        journal = output.with_name(f".{output.name}.resume")
        with resumable(job, self.data.lesions, self.n_jobs, recipe=recipe, path=journal) as found:
            results, self.resumed = found
            yield with_status(results)

    def predict(self, file: jobs.ModelFile, output: Path | None) -> list[Row]:
        """Write the predictions, or without an output return them under their header."""
        protect([output] if output else [], self.data, file.path)
        model = file.load()
        cutoff, job = model.cutoff, jobs.scorer(file)
        with self._results(job, ("predict", file), output) as results:
            scored = (
                (x, np.frombuffer(r).item() if r else None, status) for x, r, status in results
            )
            rows = (
                prediction_row(
                    model.score_name, x, score, score is not None and score >= cutoff, status
                )
                for x, score, status in scored
            )
            if output is None:
                return [list(prediction_header(model.score_name)), *rows]
            write_csv(output, prediction_header(model.score_name), rows)
        return []

    def features(self, maps_from: jobs.ModelFile | None, output: Path) -> None:
        """Write the named features, or the paper's under the colour maps of a model."""
        job: Callable[[Lesion], bytes] = jobs.named_features
        names = [feature.name for feature in FEATURES]
        if maps_from and (maps := maps_from.load().maps_):
            job, names = functools.partial(jobs.paper_features, maps_from), maps.names
        with self._results(job, ("features", maps_from), output) as results:
            rows = (
                [x.id, status, *(np.frombuffer(r).tolist() if r else [None] * len(names))]
                for x, r, status in results
            )
            write_csv(output, ["id", "status", *names], rows)

    def segment(self, folder: Path) -> np.ndarray:
        """Write the masks. Returns Jaccard and Dice for each image with a reference mask."""
        paths = [folder / mask_name(str(lesion.id)) for lesion in self.data.lesions]
        protect(paths, self.data)
        for path in paths:
            if path.exists() and not _is_our_mask(path):
                raise ValueError(f"{path}: another mask would be replaced; choose another folder")
        for leftover in folder.glob(TEMPORARY):  # of a killed run; scorers refuse stray files
            leftover.unlink()
        overlaps = []
        with self._results(jobs.mask_file, "segment", folder / "masks") as results:
            for path, (lesion, result, status) in zip(paths, results, strict=True):
                if result:
                    with replacing(path) as temporary:
                        temporary.write_bytes(result[16:])
                else:
                    path.unlink(missing_ok=True)  # an earlier run's, of an image since changed
                if lesion.mask is not None and (result or status.startswith("no lesion found")):
                    overlaps.append(np.frombuffer(result[:16]) if result else np.zeros(2))
        return np.reshape(overlaps, (-1, 2))


def _is_our_mask(path: Path) -> bool:
    with contextlib.suppress(OSError), Image.open(path) as picture:
        return str(picture.info.get("Software")).startswith(jobs.MASK_AUTHOR)
    return False


def prediction_header(score_name: str) -> list[str]:
    """The paper's threshold rules have no probability, so their score gets a column of its own."""
    columns = ["id", "probability", "prediction", "mask_source", "status"]
    return columns if score_name == "probability" else [*columns, "score"]


def prediction_row(
    score_name: str, lesion: Lesion, score: float | None, above: bool, status: str
) -> Row:
    verdict = None if score is None else prediction_text(above)
    source = None if score is None else lesion.mask_source
    if score_name == "probability":
        return [lesion.id, score, verdict, source, status]
    return [lesion.id, None, verdict, source, status, score]
