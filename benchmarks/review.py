"""How many flipped labels `audit` finds, and how long `similar` takes on a large reference.

Usage: python -m benchmarks.review DATA_FOLDER

The images are those of an outside clinic, HAM10000's rosendahl. The large reference is made of
their embeddings with noise added, and random fingerprints, so it measures time and nothing else.
"""

import dataclasses
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np

import dermoscopy as ds
from benchmarks.data import outside_test, some_of
from dermoscopy.review import auditing, reference
from dermoscopy.review.embeddings import Embedded, embed_each

IMAGES, FLIPPED, TRIALS, LARGE = 800, 0.04, 3, 100_000


def found_in_first_tenth(
    data: ds.Dataset, labels: np.ndarray, embedded: list[Embedded], seed: int
) -> float:
    """Give some images another of the labels, and see where an audit puts them."""
    rng, labels, names = np.random.default_rng(seed), labels.copy(), set(labels)
    flipped = rng.permutation(len(data))[: round(FLIPPED * len(data))]
    labels[flipped] = [rng.choice(sorted(names - {label})) for label in labels[flipped]]
    with mock.patch.object(auditing, "embed_each", return_value=embedded):
        entries = auditing.rank_labels(ds.Dataset(data.lesions, labels, data.groups), False, 0, 1)
    first = {entry.id for entry in entries[: len(data) // 10]}
    return np.mean([data.lesions[row].id in first for row in flipped])


def seconds_to_answer(lesion: ds.Lesion, embedded: list[Embedded]) -> float:
    """The processor time of `similar` for one image, once the reference has been embedded."""
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 0.01, (LARGE // len(embedded), *embedded[0][0].features.shape))
    many = (
        (dataclasses.replace(sample, features=sample.features + shift), rng.bytes(len(fingerprint)))
        for shift in noise
        for sample, fingerprint in embedded
    )
    count = len(noise) * len(embedded)
    large = ds.Dataset([f"{n}.jpg" for n in range(count)], np.zeros(count, int))
    with mock.patch.object(reference, "embed_each", return_value=many):
        ds.similar([lesion], large, cache=False)
    start = time.process_time()
    ds.similar([lesion], large, cache=False)
    return time.process_time() - start


def main(data: ds.Dataset, embedded: list[Embedded]) -> None:
    two = np.where(data.target == 1, "melanoma", "other").astype(object)
    for title, labels in {"Seven diagnoses": data.diagnoses, "Melanoma or other": two}.items():
        shares = [found_in_first_tenth(data, labels, embedded, seed) for seed in range(TRIALS)]
        print(
            f"{title}: {np.mean(shares):.0%} of the flipped labels {np.round(shares, 2)}",
            flush=True,
        )
    print(
        f"One answer among {LARGE:,} images: {seconds_to_answer(data.lesions[0], embedded):.2f} s"
    )


if __name__ == "__main__":
    images = some_of(outside_test(Path(sys.argv[1]), "ham10000"), IMAGES)
    main(images, list(embed_each(images.lesions, True, -1)))
