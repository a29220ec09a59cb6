"""Writing evaluations, reproductions and galleries."""

import functools
import json
from collections.abc import Iterator
from pathlib import Path

from dermoscopy._about import NOTICE, VERSION
from dermoscopy._atomic import replacing, write_text
from dermoscopy._parallel import Failure, attempt_each
from dermoscopy.batch import jobs, pages
from dermoscopy.batch.outputs import write_csv
from dermoscopy.batch.run import Row, prediction_header, prediction_row
from dermoscopy.datasets import Dataset
from dermoscopy.evaluation.measuring import CLASS_NAMES
from dermoscopy.evaluation.protocol import Reproduction, Result
from dermoscopy.evaluation.scoring import Evaluation
from dermoscopy.reading.lesion import Lesion
from dermoscopy.reports.rendering import about

EVALUATION_FILES = ("metrics.json", "predictions.csv", "report.html")
REPRODUCTION_FILES = ("tables.csv", "report.html")


def write_evaluation(evaluation: Evaluation, asked: Dataset, folder: Path) -> None:
    metrics, predictions, report = (folder / name for name in EVALUATION_FILES)
    page, score_name = pages.evaluation_page(evaluation), evaluation.model.score_name
    places = {lesion.id: index for index, lesion in enumerate(evaluation.data.lesions)}

    def row(lesion: Lesion, target: int) -> Row:
        if (index := places.get(lesion.id)) is None:
            status = evaluation.data.excluded[str(lesion.id)]
            return [
                *prediction_row(score_name, lesion, None, False, status),
                CLASS_NAMES[target],
                None,
            ]
        scored = float(evaluation.scores[index]), bool(evaluation.above[index])
        fold = None if evaluation.folds is None else int(evaluation.folds[index])
        return [*prediction_row(score_name, lesion, *scored, "ok"), CLASS_NAMES[target], fold]

    header = [*prediction_header(score_name), "truth", "fold"]
    write_csv(predictions, header, map(row, asked.lesions, asked.target.tolist()))
    origin = {"notice": NOTICE, "version": VERSION, "model": about(evaluation.model)}
    write_text(metrics, json.dumps(evaluation.metrics | origin, indent=1, allow_nan=False) + "\n")
    write_text(report, page)


def write_reproduction(reproduction: Reproduction, folder: Path) -> None:
    tables, report = (folder / name for name in REPRODUCTION_FILES)
    write_csv(tables, Result._fields, reproduction.results)
    write_text(report, pages.reproduction_page(reproduction))


def write_gallery(
    file: jobs.ModelFile, data: Dataset, output: Path, n_jobs: int, *, synthetic: bool = False
) -> dict[str, str]:
    """Stream a gallery to its file, and return the failures."""
    if len(data) > pages.MAX_GALLERY:
        raise ValueError(f"a gallery holds at most {pages.MAX_GALLERY:,} lesions; use --where")
    model, failures = file.load(), {}

    def cards() -> Iterator[tuple[Lesion, str | Failure]]:
        results = attempt_each(functools.partial(jobs.card, file), data.lesions, n_jobs)
        for lesion, result in zip(data.lesions, results, strict=True):
            if isinstance(result, Failure):
                failures[str(lesion.id)] = str(result)
            yield lesion, result

    with (
        replacing(output) as temporary,
        temporary.open("w", encoding="utf-8", errors="replace") as page,
    ):
        page.writelines(pages.gallery_page(model, cards(), synthetic=synthetic))
    return failures
