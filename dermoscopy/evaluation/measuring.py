"""Reading a labelled data set once, and accounting for what had to be left out."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from dermoscopy._parallel import Failure, attempt_each
from dermoscopy.datasets import Dataset
from dermoscopy.reading.lesion import Lesion

T = TypeVar("T")
CLASS_NAMES = {1: "melanoma", 0: "other", -1: "unlabelled"}


@dataclass
class Measured(Generic[T]):
    """The lesions that were asked for, those that could be used, and their results."""

    asked: Dataset
    data: Dataset
    results: list[T]

    def without(self, reasons: dict[str, str]) -> "Measured[T]":
        pairs = zip(self.data.lesions, self.results, strict=True)
        kept = [result for lesion, result in pairs if lesion.id not in reasons]
        return Measured(self.asked, self.data.without(reasons), kept)

    @property
    def left_out(self) -> dict[str, str]:
        ids = (str(lesion.id) for lesion in self.asked.lesions)
        return {name: self.data.excluded[name] for name in ids if name in self.data.excluded}

    @property
    def left_out_by_class(self) -> dict[str, int]:
        pairs = zip(self.asked.lesions, self.asked.target.tolist(), strict=True)
        counts = Counter(target for lesion, target in pairs if lesion.id in self.data.excluded)
        return {name: counts[target] for target, name in CLASS_NAMES.items()}

    def require_both_classes(self) -> None:
        for target in (1, 0):
            if target not in self.data.target:
                reasons = Counter(self.left_out.values()).most_common(2)
                causes = "".join(f"; {count} left out because {why}" for why, count in reasons)
                missing = "melanoma" if target else "lesion other than melanoma"
                raise ValueError(f"two classes are needed, but there is no {missing}{causes}")


def measure(job: Callable[[Lesion], T], data: Dataset, n_jobs: int | None) -> Measured[T]:
    """Run a job on each labelled lesion. Both classes must remain."""
    labelled = data.without(data.unlabelled)
    Measured[T](data, labelled, []).require_both_classes()
    results, failures = [], {}
    outcomes = attempt_each(job, labelled.lesions, n_jobs)
    for lesion, outcome in zip(labelled.lesions, outcomes, strict=True):
        if isinstance(outcome, Failure):
            failures[str(lesion.id)] = str(outcome)
        else:
            results.append(outcome)
    measured = Measured(data, labelled.without(failures), results)
    measured.require_both_classes()
    return measured
