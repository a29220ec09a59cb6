"""The real images, split as the network's training splits them."""

from pathlib import Path

import numpy as np

import dermoscopy as ds
from dermoscopy._types import Integers
from dermoscopy.datasets.folds import class_folds
from dermoscopy.measuring.labelled import measure_methods
from dermoscopy.methods.method import Labels, Method
from dermoscopy.methods.samples import Sample
from training.network.examples import OUTSIDE, TRAINING, read_listing

MANIFESTS = ("ham10000", "isic2017", "milk10k", "archive", "more")


def everything(
    folder: Path, *, masks: bool = False, names: tuple[str, ...] = MANIFESTS
) -> ds.Dataset:
    """All labelled images, with the columns `source`, `split` and `skin_tone`."""
    listing = read_listing()
    parts = [ds.load_dataset(folder / f"{name}.csv", masks=masks).labelled() for name in names]
    parts = [data.subset(np.array([x.id in listing for x in data.lesions])) for data in parts]
    lesions = [lesion for data in parts for lesion in data.lesions]
    sources, splits = zip(*(listing[lesion.id] for lesion in lesions), strict=True)
    tones = [lesion.metadata.get("skin_tone_class", "") for lesion in lesions]
    return ds.Dataset(
        lesions,
        np.concatenate([data.diagnoses for data in parts]),
        [lesion.metadata.get("patient_id") or lesion.group for lesion in lesions],
        metadata={"source": sources, "split": splits, "skin_tone": tones},
    )


def unseen(folder: Path, *, masks: bool = False) -> ds.Dataset:
    """The outside tests, and the held-out tenth of each other source."""
    data = everything(folder, masks=masks)
    return data.subset(data.column("split") != TRAINING)


def outside_test(folder: Path, name: str, *, masks: bool = False) -> ds.Dataset:
    """The part of one manifest that no weights, calibration or threshold has seen."""
    data = everything(folder, masks=masks, names=(name,))
    return data.subset(data.column("split") == OUTSIDE)


def some_of(data: ds.Dataset, count: int) -> ds.Dataset:
    """This many random images, the same on every run."""
    return data.subset(np.random.default_rng(0).permutation(len(data))[:count])


def outside_clinic(folder: Path, method: Method) -> tuple[ds.Dataset, list[Sample]]:
    """HAM10000's rosendahl, measured once for many fits."""
    data = outside_test(folder, "ham10000")
    measured, (samples,) = measure_methods([(method, "train")], data, -1).complete()
    return measured.data, samples


def split_in_two(labels: Labels, size: int, seed: int) -> tuple[Integers, Integers]:
    """The rows of `size` images of random lesions from one half, and those of the other half."""
    test = class_folds(labels.codes.astype(int), labels.groups, 2, seed) == 0
    order = np.random.default_rng(seed).permutation(labels.groups.max() + 1)[labels.groups]
    train = np.flatnonzero(~test)[np.argsort(order[~test], kind="stable")[:size]]
    return train, np.flatnonzero(test)
