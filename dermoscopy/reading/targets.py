"""Which of an estimator's two labels is melanoma."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dermoscopy._types import Array, Mask
from dermoscopy.reading.diagnoses import MELANOMA, UNLABELLED, recognise


class Target(NamedTuple):
    """Which lesions are melanomas, the two labels in sorted order, and melanoma's index."""

    melanoma: Mask
    classes: Array
    positive: int


def read_target(y: ArrayLike | None, count: int, pos_label: Any = None) -> Target:
    """Melanoma is `pos_label`, or the name that says so, or the greater number."""
    if y is None:
        raise ValueError("fitting requires y to be passed, but the target y is None")
    labels = np.asarray(y)
    if labels.shape not in ((count,), (count, 1)):
        raise ValueError(f"expected one label for each of {count} lesions, not {labels.shape}")
    values = set(labels.ravel().tolist())
    if any(v is None or v != v or (v == UNLABELLED and pos_label is None) for v in values):
        raise ValueError("some labels are missing or -1; leave them out, as Dataset.usable() does")
    if len(values) == 1:
        raise ValueError(f"there is only one class, {values.pop()!r}; fitting needs two")
    if len(values) != 2 or len({isinstance(value, str) for value in values}) > 1:
        raise ValueError(
            f"Only binary classification is supported, but y has {len(values)} labels; "
            "give melanoma and one other, as Dataset.target does"
        )
    classes = np.unique(labels)
    names = classes.tolist()
    if pos_label is not None:
        positive = [name == pos_label for name in names]
    elif isinstance(names[0], str) and names != ["0", "1"]:
        positive = [recognise(name) == MELANOMA for name in names]
    else:
        positive = [False, True]
    if sum(positive) != 1:
        raise ValueError(f"cannot tell which of {names} is melanoma; set pos_label to one of them")
    index = positive.index(True)
    return Target(labels.ravel() == classes[index], classes, index)
