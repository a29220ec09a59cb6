"""Scores from elsewhere, and the paired lead of each model over each other."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from dermoscopy._types import Array, Floats
from dermoscopy.datasets.dataset import Dataset
from dermoscopy.evaluation.intervals import Figures
from dermoscopy.evaluation.ranking import paired_aucs

#: For each id, a value. A pandas Series will do.
ById = Mapping[str, Any]


def named_tables(given: Mapping[str, Any] | None, lone_name: str) -> dict[str, ById]:
    """Tables by name, from several of them or from a single one."""
    if given is None:
        return {}
    if not hasattr(given, "items"):
        raise ValueError(
            f"{lone_name}: give values by id, as a dict or a Series, not a {type(given).__name__}; "
            "read a file with pandas.read_csv(path, index_col=0)"
        )
    tables = {str(name): table for name, table in given.items() if hasattr(table, "get")}
    return tables or {lone_name: given}


def aligned_scores(data: Dataset, table: ById) -> Floats:
    """The table's score for each lesion, or NaN."""
    return np.array([table.get(str(lesion.id), np.nan) for lesion in data.lesions], float)


def restates_diagnosis(data: Dataset, scores: Floats) -> bool:
    """Whether the numbers are only codes for the diagnoses, each of which always has the same."""
    known = np.isfinite(scores)
    diagnoses: Array = data.diagnoses[known]
    codes = set(zip(diagnoses, scores[known].tolist(), strict=True))
    return 1 < len(codes) == len(set(diagnoses)) <= len(diagnoses) / 2


def check_scores(data: Dataset, name: str, table: ById) -> None:
    """Refuse scores that have no ROC curve worth comparing."""
    scores = aligned_scores(data, table)
    known = np.isfinite(scores)
    if not {0, 1} <= set(data.target[known].tolist()):
        raise ValueError(f"{name}: the scores to compare must cover ids of both classes")
    if len(np.unique(scores[known])) == 2 < known.sum():
        raise ValueError(
            f"{name}: two values are calls and not scores, and their AUC would mislead; "
            "give them as `readers=`"
        )
    if restates_diagnosis(data, scores):
        raise ValueError(f"{name}: these numbers restate the diagnosis, so they are no scores")


def paired_leads(
    data: Dataset, models: Mapping[str, Floats], compared: Mapping[str, Floats], seed: int
) -> list[Figures]:
    """For every pair, the lead in AUC of `model` over `other`.

    Two models meet on all images. Scores from elsewhere meet on the images that both scored.
    """
    pairs = []
    for (model, ours), (other, theirs) in itertools.combinations({**models, **compared}.items(), 2):
        rows = np.isfinite(ours + theirs) if other in compared else np.ones(len(data), bool)
        if {0, 1} <= set(data.target[rows].tolist()):
            chosen = data.target[rows] == 1, ours[rows], theirs[rows], data.groups[rows]
            pairs.append({"model": model, "other": other, **paired_aucs(*chosen, seed)})
    return pairs


def compared_on(figures: Figures) -> str:
    """The figure that leads are in, for a model's metrics or for a pair."""
    return "balanced_accuracy" if "balanced_accuracy" in figures else "auc"


def leads_of(name: str, pairs: list[Figures]) -> dict[str, Figures]:
    """One model's lead over each other, whichever of a pair it is."""
    leads = {}
    for pair in pairs:
        figures = {key: value for key, value in pair.items() if key not in ("model", "other")}
        if pair["model"] == name:
            leads[pair["other"]] = figures
        elif pair["other"] == name:
            leads[pair["model"]] = figures | _turned_round(pair, compared_on(pair))
    return leads


def _turned_round(pair: Figures, figure: str) -> Figures:
    own, lead = f"own_{figure}", f"{figure}_difference"
    low, high = pair[f"{lead}_ci"]
    swapped = {
        a + end: pair[b + end] for a, b in ((figure, own), (own, figure)) for end in ("", "_ci")
    }
    return swapped | {lead: -pair[lead], f"{lead}_ci": [-high, -low]}
