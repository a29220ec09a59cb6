"""ROC AUC of the default model, the paper's and the DINOv2 probe, on the same folds.

Usage: python -m benchmarks.accuracy DATA_FOLDER

Designs were chosen on ISIC 2017 and on the HAM10000 lesions whose id has an even CRC-32.
The others are the held-out half.
"""

import importlib.util
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit

import dermoscopy as ds
from dermoscopy._types import Array, Floats
from dermoscopy.evaluation.measuring import measure
from dermoscopy.models.folds import grouped_folds

#: Trains on inputs, targets and groups, and returns a function that scores inputs.
Learner = Callable[[Array, Array, Array], Callable[[Array], Floats]]
Method = tuple[Callable[[ds.Dataset], tuple[ds.Dataset, Array]], Learner]


def ours(kind: Any) -> Method:
    def read(data: ds.Dataset) -> tuple[ds.Dataset, Array]:
        measured = measure(kind().reader("train"), data, -1)
        return measured.data, np.array(measured.results, object)

    def learn(samples: Array, target: Array, groups: Array) -> Callable[[Array], Floats]:
        model = kind().fit(list(samples), target, groups)
        return lambda others: model.melanoma_score(list(others))

    return read, learn


def size_alone() -> Method:
    return (
        lambda data: (data, np.array([lesion.read()[1].mean() for lesion in data.lesions])),
        lambda *training: np.asarray,
    )


def probe() -> Method:
    from benchmarks.probe import embed, fit_probe

    cached = joblib.Memory("build/embeddings", verbose=0).cache(embed)

    def read(data: ds.Dataset) -> tuple[ds.Dataset, Array]:
        paths = [path for path in data.files if path.endswith(".jpg")]
        rows = dict(zip(paths, cached(paths), strict=True))
        return data, np.array([rows[lesion.image] for lesion in data.lesions])

    return read, lambda x, target, groups: fit_probe(x, target == 1, groups).decision_function


def cross_validate(learn: Learner, data: ds.Dataset, inputs: Array) -> Floats:
    scores = np.empty(len(data))
    for train, test in PredefinedSplit(grouped_folds(data.target == 1, data.groups, 5, 0)).split():
        scores[test] = learn(inputs[train], data.target[train], data.groups[train])(inputs[test])
    return scores


def report(name: str, method: Method, isic: ds.Dataset, ham: ds.Dataset) -> None:
    read, learn = method
    (isic, isic_inputs), (ham, ham_inputs) = read(isic), read(ham)
    held_out = np.array([zlib.crc32(x.encode()) % 2 == 1 for x in ham.column("lesion_id")])
    histology = held_out & (ham.column("dx_type") == "histo")
    figures = [roc_auc_score(isic.target, cross_validate(learn, isic, isic_inputs))]
    transfer = learn(isic_inputs, isic.target, isic.groups)(ham_inputs)
    for scores in (cross_validate(learn, ham, ham_inputs), transfer):
        figures += [
            roc_auc_score(ham.target[k], scores[k]) for k in (held_out, histology, ham.target >= 0)
        ]
    print(f"| {name} | " + " | ".join(f"{x:.3f}" for x in figures) + f" | {len(ham)} |", flush=True)


def main(folder: Path) -> None:
    paths = folder / "isic2017.csv", folder / "ham10000-mel-nv.csv"
    isic, ham = (ds.load_dataset(path).usable() for path in paths)
    print(
        "| | ISIC CV | HAM CV | histology | all HAM | ISIC to HAM | histology | all HAM | images |"
    )
    report("Lesion size alone", size_alone(), isic, ham)
    report("The paper's classifier", ours(ds.BasisFunctionClassifier), isic, ham)
    if importlib.util.find_spec("transformers"):
        report("DINOv2-small probe", probe(), isic, ham)
    report("Default model", ours(ds.MelanomaClassifier), isic, ham)
    automatic = ds.load_dataset(paths[1], masks=False)
    report("Default model, automatic HAM masks", ours(ds.MelanomaClassifier), isic, automatic)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
