"""The paper's experiments."""

import functools
import itertools
from dataclasses import dataclass
from typing import NamedTuple

import joblib
import numpy as np

from dermoscopy._parallel import watched
from dermoscopy._types import Floats, Mask
from dermoscopy.color import maps
from dermoscopy.color.basis import basis_functions
from dermoscopy.color.binning import Histogram
from dermoscopy.color.histograms import lesion_histograms
from dermoscopy.color.sparse import median_area, stack
from dermoscopy.datasets import Dataset
from dermoscopy.evaluation.measuring import measure
from dermoscopy.evaluation.published import ALPHAS, PERCENTS, PUBLISHED
from dermoscopy.models.folds import grouped_folds
from dermoscopy.models.paper import Rule, columns_of


class Result(NamedTuple):
    """One cell of the tables: mean test rates in percent, and their sd over the trials."""

    features: str
    boundary_percent: int
    alpha: float | None
    tp: float
    tn: float
    tp_sd: float
    tn_sd: float
    paper_tp: float
    paper_tn: float
    table: int


@dataclass(frozen=True, eq=False)
class Reproduction:
    """The result of `reproduce`: the tables' cells, and the lesions that they come from."""

    results: list[Result]
    data: Dataset
    left_out_by_class: dict[str, int]
    trials: int
    random_state: int


def reproduce(
    data: Dataset, *, trials: int = 10, random_state: int = 0, n_jobs: int | None = -1
) -> Reproduction:
    """Run the paper's protocol: random stratified 90/10 splits, here grouped by lesion."""
    if trials < 2:
        raise ValueError("a spread needs at least two trials")
    measured = measure(functools.partial(lesion_histograms, PERCENTS), data, n_jobs)
    melanoma, groups = measured.data.target == 1, measured.data.groups
    seeds = np.random.default_rng(random_state).integers(2**31, size=trials).tolist()
    tests = {seed: grouped_folds(melanoma, groups, 10, seed) == 0 for seed in seeds}
    regions = [list(region) for region in zip(*measured.results, strict=True)]
    runs = joblib.Parallel(n_jobs, require="sharedmem", return_as="generator")(
        joblib.delayed(_trial)(region, melanoma, tests[seed], seed)
        for region, seed in itertools.product(regions, seeds)
    )
    rates = np.array(list(watched(runs, len(regions) * trials, "Trials")))
    rates = rates.reshape(len(regions), trials, len(PUBLISHED), 2)
    mean, spread = rates.mean(axis=1).round(2).tolist(), rates.std(axis=1, ddof=1).round(2).tolist()
    results = [
        Result._make((name, percent, alpha, *mean[j][i], *spread[j][i], *published[j], table))
        for i, ((table, name, alpha), published) in enumerate(PUBLISHED.items())
        for j, percent in enumerate(PERCENTS)
    ]
    return Reproduction(results, measured.data, measured.left_out_by_class, trials, random_state)


def _trial(histograms: list[Histogram], melanoma: Mask, test: Mask, seed: int) -> Floats:
    """The test tp% and tn% of every row of the tables, on one region and split."""
    training = list(itertools.compress(histograms, ~test))
    area, basis = median_area(training), basis_functions()
    rows = stack(training, area)
    labels = maps.fit_labels(rows, melanoma[~test])
    membership = maps.fit_membership(rows, melanoma[~test])
    rows, rng = stack(histograms, area), np.random.default_rng(seed)
    tables = {a: maps.ColorMaps(labels, membership, a, basis).features(rows) for a in ALPHAS}
    rates = []
    for _, name, alpha in PUBLISHED:
        features = tables[alpha or ALPHAS[0]][:, columns_of(name, len(basis))]
        rule = Rule.fit(name, features[~test], melanoma[~test], rng)
        above = rule.scores(features[test]) >= rule.cutoff
        rates.append([above[melanoma[test]].mean(), 1 - above[~melanoma[test]].mean()])
    return 100 * np.array(rates)
