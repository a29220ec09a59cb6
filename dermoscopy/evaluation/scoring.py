"""Cross-validating a classifier, or testing a fitted one, beside two shortcuts."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dermoscopy._types import Floats, Integers, Mask
from dermoscopy.datasets import Dataset
from dermoscopy.evaluation.measuring import Measured, measure
from dermoscopy.evaluation.metrics import Figures, judge, rival
from dermoscopy.models.base import LesionClassifier
from dermoscopy.models.default import MelanomaClassifier
from dermoscopy.models.fingerprint import recognised
from dermoscopy.models.folds import grouped_folds
from dermoscopy.models.samples import Sample

SEEN = "the model was trained on this image, or on another of its lesion or patient"
MAX_STRATA = 100
_CURVES = ("roc", "roc_ci", "precision", "precision_ci")


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The result of `evaluate`. The arrays follow `data.lesions`.

    Attributes
    ----------
    metrics : dict
        What `dermoscopy evaluate` writes to metrics.json.
    data : Dataset
        The lesions that were scored; its `excluded` has the others.
    scores, above : arrays
        Each lesion's out-of-fold score, and whether it reached the threshold.
    folds : array of int, or None for a test of a fitted model
    curves : dict
        The ROC and precision curves with their intervals, at 201 points from 0 to 1.
    """

    model: LesionClassifier
    metrics: Figures
    data: Dataset
    scores: Floats
    above: Mask
    folds: Integers | None
    curves: Figures


def evaluate(
    data: Dataset,
    model: LesionClassifier | None = None,
    *,
    folds: int = 5,
    by: Sequence[str] = (),
    compare: Mapping[str, float] | None = None,
    random_state: int = 0,
    n_jobs: int | None = -1,
) -> Evaluation:
    """Cross-validate an unfitted model with folds grouped by lesion, or test a fitted one.

    Parameters
    ----------
    model : MelanomaClassifier or BasisFunctionClassifier, optional
        A fitted model is not tested on the lesions that it was trained on.
    by : list of str
        Metadata columns by which to break the figures down.
    compare : dict, optional
        Another model's score for each id, higher for melanoma.
    """
    model = MelanomaClassifier(random_state=random_state) if model is None else model
    by = [by] if isinstance(by, str) else by
    for name in by:
        if len(set(data.column(name))) > MAX_STRATA:
            raise ValueError(f"the column {name!r} has over {MAX_STRATA} values to break down by")
    if compare is not None:
        _shared(data, compare)
    fitted = model.__sklearn_is_fitted__()
    measured = measure(model.reader("test" if fitted else "train"), data, n_jobs)
    failed_by_class = measured.left_out_by_class
    if fitted:
        measured, assigned = _without_seen(measured, model), None
        scores = model.melanoma_score(measured.results)
        above = scores >= model.cutoff
    else:
        assigned = grouped_folds(
            measured.data.target == 1, measured.data.groups, folds, random_state
        )
        scores, above = _cross_validate(model, measured, assigned)

    kept, calibrated = measured.data, model.score_name == "probability"
    melanoma = kept.target == 1

    def figures(rows: Mask) -> Figures:
        chosen = melanoma[rows], scores[rows], above[rows], kept.groups[rows]
        return judge(*chosen, calibrated=calibrated, seed=random_state)

    metrics = figures(np.ones(len(kept), bool))
    curves = {name: metrics.pop(name) for name in _CURVES}
    seen = list(measured.left_out.values()).count(SEEN)
    metrics |= {
        "groups": len(np.unique(kept.groups)),
        "automatic_masks": kept.automatic_masks,
        "not_scored": len(measured.left_out) - seen,
        "seen_in_training": seen,
        "not_scored_by_class": failed_by_class,
        "folds": None if assigned is None else int(assigned.max()) + 1,
        "threshold": model.cutoff if fitted else None,
        "baselines": _baselines(measured, scores, folds, random_state),
        "by": {name: {} for name in by},
    }
    for name in by:
        for value in sorted(set(kept.column(name))):
            part = figures(kept.column(name) == value)
            metrics["by"][name][value] = {k: v for k, v in part.items() if k not in _CURVES}
    if compare is not None:
        rows, theirs = _shared(kept, compare)
        chosen = melanoma[rows], scores[rows], theirs, kept.groups[rows]
        metrics["comparison"] = rival(*chosen, random_state)
    return Evaluation(model, metrics, kept, scores, above, assigned, curves)


def _shared(data: Dataset, compare: Mapping[str, float]) -> tuple[Mask, Floats]:
    theirs = np.array([compare.get(str(lesion.id), np.nan) for lesion in data.lesions], float)
    rows = np.isfinite(theirs)
    if not {0, 1} <= set(data.target[rows].tolist()):
        raise ValueError("the scores to compare must cover ids of both classes")
    return rows, theirs[rows]


def _without_seen(measured: Measured[Sample], model: LesionClassifier) -> Measured[Sample]:
    prints = [sample.context.fingerprint for sample in measured.results if sample.context]
    data = measured.data
    seen = np.isin(data.groups, data.groups[recognised(prints, model.fingerprints_)])
    measured = measured.without({str(lesion.id): SEEN for lesion in data.subset(seen).lesions})
    measured.require_both_classes()
    return measured


def _cross_validate(
    model: LesionClassifier, measured: Measured[Sample], folds: Integers
) -> tuple[Floats, Mask]:
    data, samples = measured.data, measured.results
    scores, above = np.empty(len(data)), np.empty(len(data), bool)
    for train, test in PredefinedSplit(folds).split():
        fitted = clone(model).set_params(pos_label=None)
        fitted.fit([samples[i] for i in train], data.target[train], data.groups[train])
        scores[test] = fitted.melanoma_score([samples[i] for i in test])
        above[test] = scores[test] >= fitted.cutoff
    return scores, above


def _baselines(measured: Measured[Sample], scores: Floats, n_folds: int, seed: int) -> Figures:
    """How far shortcuts get, as logistic regressions cross-validated on these images."""
    contexts = [sample.context for sample in measured.results if sample.context]
    melanoma, groups = measured.data.target == 1, measured.data.groups
    shortcuts = {
        "lesion_size": np.log([[context.lesion_share] for context in contexts]),
        "skin_color": np.log1p([context.skin for context in contexts]),
    }
    found = {}
    with contextlib.suppress(ValueError):  # too few lesions for folds
        split = PredefinedSplit(grouped_folds(melanoma, groups, n_folds, seed))
        line = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
        for name, table in shortcuts.items():
            theirs = cross_val_predict(line, table, melanoma, cv=split, method="decision_function")
            found[name] = rival(melanoma, scores, theirs, groups, seed)
    return found
