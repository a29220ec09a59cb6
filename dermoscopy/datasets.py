"""Labelled sets of lesions: read from disk, or generated."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dermoscopy._parallel import Failure, attempt_each
from dermoscopy._types import Array, Integers, PathLike
from dermoscopy.color.skin import find_skin
from dermoscopy.features.view import view_of
from dermoscopy.reading.catalog import Catalog
from dermoscopy.reading.diagnoses import MELANOMA, UNLABELLED, Comparison, recognise
from dermoscopy.reading.files import check_size
from dermoscopy.reading.groups import group_leaders, identical_images
from dermoscopy.reading.lesion import Lesion, MissingLesion
from dermoscopy.reading.records import Record
from dermoscopy.reading.synthetic import draw_lesion
from dermoscopy.reading.tables import column_name, plain_value
from dermoscopy.segmentation.outline import find_mask


@dataclass(frozen=True, eq=False)
class Dataset:
    """Lesions with their labels. The arrays have one entry per lesion.

    Attributes
    ----------
    lesions : list of Lesion
    target : array of int
        1 for melanoma, 0 for another diagnosis, and -1 where that is not known.
    groups : array of int
        Equal for images that share a lesion, a patient or their bytes.
    diagnoses : array of str
        As written in the data set.
    metadata : dict of arrays of str
        The tables' columns, with names in lower case and underscores for spaces.
    unlabelled : dict
        For each id whose target is -1, the reason.
    excluded : dict
        For each id that `usable` left out, the reason.
    duplicates : list of list of str
        The ids of images with identical bytes.
    unpaired : list of str
        Images and masks that were found but belong to no lesion.
    notes : list of str
        What was skipped while reading.
    tables : dict
        For the path of each table that was read, the name of its layout.
    files : list of str
        Every table, image and mask that was paired, also those of rows that were not selected.
    """

    lesions: list[Lesion]
    target: Integers
    groups: Integers
    diagnoses: Array
    metadata: dict[str, Array] = field(default_factory=dict)
    unlabelled: dict[str, str] = field(default_factory=dict)
    excluded: dict[str, str] = field(default_factory=dict)
    duplicates: list[list[str]] = field(default_factory=list)
    unpaired: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tables: dict[str, str] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lesions)

    def __repr__(self) -> str:
        melanomas, unlabelled = (np.count_nonzero(self.target == k) for k in (1, UNLABELLED))
        return f"Dataset({len(self)} images, {melanomas} melanomas, {unlabelled} unlabelled)"

    @property
    def automatic_masks(self) -> int:
        """How many lesions have no mask of their own."""
        return sum(lesion.mask is None for lesion in self.lesions)

    def column(self, name: str) -> Array:
        """A metadata column, by any spelling of its name."""
        columns = {"diagnosis": self.diagnoses} | self.metadata
        if column_name(name) not in columns:
            raise ValueError(f"there is no column {name!r}; there are {', '.join(columns)}")
        return columns[column_name(name)]

    def subset(self, rows: Sequence[int] | Array) -> "Dataset":
        """The lesions at some indices, or where a boolean array is true."""
        index = np.arange(len(self))[rows]
        lesions = [self.lesions[i] for i in index]
        return replace(
            self,
            lesions=lesions,
            target=self.target[index],
            groups=self.groups[index],
            diagnoses=self.diagnoses[index],
            metadata={name: values[index] for name, values in self.metadata.items()},
            unlabelled={x.id: self.unlabelled[x.id] for x in lesions if x.id in self.unlabelled},
        )

    def without(self, reasons: Mapping[str, str]) -> "Dataset":
        """Leave out the lesions with these ids, and record the reasons in `excluded`."""
        kept = self.subset(np.array([lesion.id not in reasons for lesion in self.lesions], bool))
        return replace(kept, excluded={**self.excluded, **reasons})

    def unreadable(self, *, n_jobs: int | None = -1) -> dict[str, str]:
        """Read every lesion once, and say why for each that an estimator would refuse."""
        results = zip(self.lesions, attempt_each(_probe, self.lesions, n_jobs), strict=True)
        return {str(x.id): str(result) for x, result in results if isinstance(result, Failure)}

    def usable(self, *, n_jobs: int | None = -1) -> "Dataset":
        """The data set without its unlabelled and unreadable lesions."""
        labelled = self.without(self.unlabelled)
        return labelled.without(labelled.unreadable(n_jobs=n_jobs))


def _probe(lesion: Lesion) -> None:
    """Raise whatever error either method would raise for this lesion."""
    image, mask = lesion.read()
    view_of(lesion, image, mask)
    if lesion.skin is None:
        find_skin(image, find_mask(image) if mask is None else mask)


def load_dataset(
    path: PathLike | Sequence[PathLike],
    *,
    where: Mapping[str, object] | None = None,
    positive: Iterable[str] = (),
    negative: Iterable[str] = (),
    columns: Mapping[str, str] | None = None,
    masks: bool = True,
) -> Dataset:
    """Find and pair a data set's images, masks and labels. No image is decoded.

    Parameters
    ----------
    path : path or list of paths
        A manifest or label table, a folder in a known layout, or image files.
    where : dict, optional
        Keep the rows whose column has this value, or one of a list of values.
    positive : list of str
        Diagnoses that count as melanoma besides those that say so, such as "malignant".
    negative : list of str
        Compare with these diagnoses alone, such as "nevus". Other known ones are dropped.
    columns : dict, optional
        The table's own name for any of image, id, mask, diagnosis, lesion and patient.
    masks : bool
        False ignores the data set's masks, so that all are automatic.
    """
    comparison = Comparison(positive, negative)
    catalog = Catalog(path, columns or {})
    records = catalog.records
    texts = {record.diagnosis for record in records}
    for name in comparison.positive | comparison.negative:
        if not any(comparison.names(name, text) for text in texts):
            raise ValueError(f"no diagnosis is {name!r}; there are {_some(texts)}")
    verdicts = {text: comparison.target(text) for text in texts}
    labels = [(UNLABELLED, r.doubt) if r.doubt else verdicts[r.diagnosis] for r in records]
    identical = identical_images(records)
    leaders = group_leaders(records, identical)
    names = dict.fromkeys(name for record in records for name in record.metadata)
    data = Dataset(
        lesions=[_lesion(r, records[i].id, masks) for r, i in zip(records, leaders, strict=True)],
        target=np.array([target for target, _ in labels], np.int64),
        groups=np.array(leaders, np.int64),
        diagnoses=np.array([record.diagnosis for record in records], object),
        metadata={n: np.array([r.metadata.get(n, "") for r in records], object) for n in names},
        unlabelled={r.id: why for r, (_, why) in zip(records, labels, strict=True) if why},
        duplicates=[[records[i].id for i in members] for members in identical],
        unpaired=catalog.unpaired,
        notes=catalog.notes,
        tables={str(table.path): layout.name for table, layout in catalog.tables},
        files=catalog.paths(),
    )
    if comparison.negative:
        dropped = {t for t in texts if verdicts[t][0] == UNLABELLED and recognise(t)}
        data = data.subset(np.array([text not in dropped for text in data.diagnoses]))
    for name, wanted in (where or {}).items():
        data = _select(data, name, wanted)
    return data


def _lesion(record: Record, group: str, masks: bool) -> Lesion:
    if record.problem or record.image is None:
        return MissingLesion(record.id, record.problem)
    return Lesion(record.image.path, record.mask if masks else None, id=record.id, group=group)


def _some(values: Iterable[str]) -> str:
    listed = sorted(set(values))
    return ", ".join(map(repr, listed[:12])) + (" and more" if len(listed) > 12 else "")


def _select(data: Dataset, name: str, wanted: object) -> Dataset:
    values = wanted if isinstance(wanted, list | tuple | set) else [wanted]
    accepted, column = {plain_value(str(value)) for value in values}, data.column(name)
    keep = np.array([plain_value(cell) in accepted for cell in column], bool)
    if not keep.any():
        raise ValueError(f"no row has {name}={wanted!r}; the values are {_some(column)}")
    return data.subset(keep)


def make_lesions(
    n_lesions: int = 100,
    *,
    melanoma_share: float = 0.4,
    shape: tuple[int, int] = (150, 200),
    random_state: int | None = None,
) -> Dataset:
    """Generate synthetic lesions with masks. Scores on them say nothing about real skin.

    Examples
    --------
    >>> make_lesions(10, random_state=0)
    Dataset(10 images, 4 melanomas, 0 unlabelled)
    """
    if n_lesions < 1 or not 0 <= melanoma_share <= 1 or min(shape) < 16:
        raise ValueError("expected at least 1 lesion, a share in 0..1, and sides of at least 16")
    check_size(shape[1], shape[0])
    rng = np.random.default_rng(random_state)
    target = rng.permutation(np.arange(n_lesions) < round(melanoma_share * n_lesions))
    lesions = [
        Lesion(*draw_lesion(rng, shape, melanoma), id=f"synthetic_{index:03}")
        for index, melanoma in enumerate(target)
    ]
    diagnoses = np.where(target, MELANOMA, "nevus").astype(object)
    return Dataset(lesions, target.astype(np.int64), np.arange(n_lesions), diagnoses)
