"""Time what is built on the network's score, against the score alone, through each interface."""

import functools
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import dermoscopy as ds
from benchmarks.data import outside_test
from benchmarks.timing import Work, command, compare

#: By the number of images: how often each work is timed.
ROUNDS = {40: 3, 400: 1}
BORDER_POINTS = 40


def _manifest(folder: Path, scratch: Path, count: int) -> Path:
    """Some of ISIC 2020's outside patients, with two readers' random calls in a table beside it."""
    data, rng = outside_test(folder, "more"), np.random.default_rng(0)
    lesions = [data.lesions[row] for row in rng.permutation(len(data))[:count]]
    columns = ["diagnosis", "lesion_id", "patient_id", "age", "sex"]
    rows = [[Path(x.image).resolve(), *map(x.metadata.get, columns)] for x in lesions]
    calls = [[x.id, *rng.integers(2, size=2)] for x in lesions]
    manifest, readers = scratch / f"{count}.csv", scratch / f"{count}.readers.csv"
    pd.DataFrame(rows, columns=["image", *columns]).to_csv(manifest, index=False)
    pd.DataFrame(calls, columns=["id", "A", "B"]).to_csv(readers, index=False)
    return manifest


def _in_python(manifest: Path) -> dict[str, Work]:
    data, own = ds.load_dataset(manifest), ds.load_dataset(manifest, classes="sex")
    readers, model = pd.read_csv(manifest.with_suffix(".readers.csv"), index_col=0), ds.load_model()
    return {
        '`predict(per="patient")`': lambda: ds.predict(data, per="patient", n_jobs=1),
        "`fit`": lambda: ds.NetworkClassifier(score_all=True).fit(data),
        "`fit` to own classes": lambda: ds.NetworkClassifier(score_all=True).fit(own.labelled()),
        "`evaluate` with subgroups and readers": lambda: ds.evaluate(
            data, model, by=["age", "sex"], readers=readers, n_jobs=1
        ),
        "`audit`": lambda: ds.audit(data, n_jobs=1),
        "The first `similar`": lambda: ds.similar(
            data.lesions[:1], ds.load_dataset(manifest), cache=False, n_jobs=1
        ),
    }


def _in_the_shell(manifest: Path) -> dict[str, list[object]]:
    readers, first = manifest.with_suffix(".readers.csv"), ds.load_dataset(manifest).lesions[0]
    study = "--model", "bundled", "--by", "age", "--by", "sex", "--readers", readers
    cache = manifest.with_suffix(".cache")
    return {
        "`predict --per patient`": ["predict", manifest, "--per", "patient"],
        "`train --classes`": ["train", manifest, "--classes", "sex"],
        "`evaluate` with subgroups and readers": ["evaluate", manifest, *study],
        "`audit`": ["audit", manifest],
        "The first `report --reference`": [
            "report", first.image, "--reference", manifest, "--cache", cache,
        ],
    }  # fmt: skip


def data_sets(folder: Path, scratch: Path) -> None:
    warnings.simplefilter("ignore")  # the notes on second lesions
    for count, rounds in ROUNDS.items():
        manifest = _manifest(folder, scratch, count)
        scoring = functools.partial(ds.predict, ds.load_dataset(manifest), n_jobs=1)
        for name, ours in _in_python(manifest).items():
            compare(f"{name}, {count} images", ours, "`predict`", scoring, count, rounds)
        options = "-j", 1, "--overwrite", "-o"
        scoring = command("predict", manifest, *options, scratch / "scores.csv")
        for name, arguments in _in_the_shell(manifest).items():
            ours = command(*arguments, *options, scratch / f"{arguments[0]}{count}")
            compare(f"{name}, {count} images, as a command", ours, "`predict`", scoring, count, 1)


def one_picture(size: str, lesion: ds.Lesion, scratch: Path) -> None:
    content, (height, width) = Path(lesion.image).read_bytes(), lesion.read()[1].shape
    angles = np.linspace(0, 2 * np.pi, BORDER_POINTS, endpoint=False)
    points = (0.5 + 0.3 * np.column_stack([np.cos(angles), np.sin(angles)])) * (width, height)
    np.savetxt(border := scratch / "border.csv", points, "%.1f", ",")
    scoring = functools.partial(ds.predict, [lesion.image])
    for name, ours in {
        "`predict` of bytes": lambda: ds.predict([content]),
        "`predict` with a mask": lambda: ds.predict([lesion]),
        "`predict` with border points": lambda: ds.predict([ds.Lesion(lesion.image, border)]),
        "`explain` with its structure maps": lambda: dict(ds.explain(lesion.image).structure_maps),
        "`explain` as a page": lambda: ds.explain(lesion.image).to_html(),
    }.items():
        compare(f"{name}, {size}", ours, "`predict`", scoring, rounds=3)
    ours = command("report", lesion.image, "--overwrite", "-o", scratch / "page.html")
    scoring = command("predict", lesion.image)
    compare(f"`report IMAGE`, {size}", ours, "`predict IMAGE`", scoring, rounds=3)


def export(image: str, scratch: Path) -> None:
    ours = command("export", "--overwrite", "-o", scratch / "model.onnx")
    compare("`export`", ours, "`predict IMAGE`", command("predict", image), rounds=3)
