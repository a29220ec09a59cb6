"""What the columns of each known label table mean."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dermoscopy.reading.diagnoses import MELANOMA, NOT_MELANOMA, recognise
from dermoscopy.reading.files import IMAGE_SUFFIXES
from dermoscopy.reading.tables import HEADERLESS, Row, Table, column_name, is_blank, plain_value

#: The usual names of each role's column in a user's own table, the likeliest first.
ALIASES = {
    "image": (
        "image", "file", "file_name", "image_path", "image_file", "image_filename",
        "image_file_name", "file_path", "path", "derm", "image_name", "image_id", "isic_id", "img",
        "img_id", "photo", "picture", "images", "id", "name",
    ),
    "id": ("id",),
    "mask": ("mask", "mask_path", "mask_file", "mask_name", "mask_filename", "segmentation"),
    "diagnosis": (
        "diagnosis", "dx", "label", "class", "target", "diagnose", "diagnostic", "category",
        "histology", "pathology", "histopathology", "histological_diagnosis", "final_diagnosis",
        "clinical_diagnosis", "benign_malignant", "melanoma", "is_melanoma",
    ),
    "lesion": ("lesion_id", "lesion", "lesion_no", "lesion_number", "case_id", "case_num"),
    "patient": ("patient_id", "patient", "patient_no", "patient_number", "subject_id", "mrn"),
}  # fmt: skip
_YES, _NO = ("1", "x", "yes", "y", "true"), ("0", "no", "n", "false")
Rule = tuple[str, tuple[str, ...], str]


@dataclass(frozen=True)
class Layout:
    """A kind of label table.

    The first of `rules` (column, values, diagnosis) that fits a row decides it. The text in
    `named_in`, most specific column first, says which other diagnosis a "not melanoma" is, and
    decides by itself where there are no rules.
    """

    name: str
    signature: tuple[str, ...] = ()  # the columns that identify it
    rules: tuple[Rule, ...] = ()
    named_in: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)  # by role
    only: tuple[str, str] | None = None  # rows that state another value here are left out
    id_form: str = ".+"  # other rows are a legend
    images_at: str = "."  # relative to the table
    lists_all: bool = False  # whether images without a row are not lesions
    doubt: str = ""  # why no diagnosis can be read

    @property
    def has_labels(self) -> bool:
        return bool(self.rules or self.named_in or self.doubt)

    def diagnosis(self, row: Row) -> str:
        texts = [row[name] for name in self.named_in if not is_blank(row.get(name, ""))]
        known = [text for text in texts if recognise(text)]
        if not self.rules:
            melanomas = [text for text in known if recognise(text) == MELANOMA]
            return next(iter(melanomas + known + texts), "")
        for column, values, diagnosis in self.rules:
            if plain_value(row.get(column, "")) in values:
                others = [text for text in known if recognise(text) != MELANOMA]
                return others[0] if others and diagnosis == NOT_MELANOMA else diagnosis
        return ""

    def is_lesion(self, row: Row) -> bool:
        return bool(re.fullmatch(self.id_form, row.get(self.columns["image"], ""), re.I | re.S))

    def is_wanted(self, row: Row) -> bool:
        return not self.only or plain_value(row.get(self.only[0], "")) in ("", self.only[1])


def _flags(*columns: str) -> tuple[Rule, ...]:
    return tuple((column, _YES, column.replace("_", " ")) for column in columns)


def _binary(column: str) -> tuple[Rule, ...]:
    return (column, (*_YES, "malignant"), MELANOMA), (column, (*_NO, "benign"), NOT_MELANOMA)


_ARCHIVE = Layout(
    "ISIC Archive",
    named_in=("diagnosis_3", "diagnosis_2", "diagnosis", "diagnosis_1", "benign_malignant"),
    only=("image_type", "dermoscopic"),
)
_PH2 = Layout("PH2", id_form=r"IMD\d+")
LAYOUTS = (
    Layout("ISIC 2016", tuple(HEADERLESS), _binary(HEADERLESS[1])),
    Layout(
        "ISIC 2017",
        ("image_id", "melanoma", "seborrheic_keratosis"),
        (*_flags("melanoma", "seborrheic_keratosis"), ("melanoma", _NO, "nevus")),
    ),
    Layout(
        "ISIC 2018 or 2019",
        ("image", "mel", "nv", "bcc"),
        _flags("mel", "nv", "bcc", "akiec", "ak", "bkl", "df", "vasc", "scc"),
    ),
    Layout(
        "ISIC 2020", ("image_name", "benign_malignant", "target"), _binary("target"), ("diagnosis",)
    ),
    Layout("HAM10000", ("image_id", "lesion_id", "dx"), named_in=("dx",)),
    replace(_ARCHIVE, signature=("isic_id", "image_type")),
    replace(_ARCHIVE, signature=("isic_id", "diagnosis_1")),
    replace(_ARCHIVE, signature=("isic_id", "benign_malignant")),
    replace(_ARCHIVE, signature=("name", "image_type"), columns={"image": "name", "id": "name"}),
    replace(
        _PH2,
        signature=("name", "clinical_diagnosis", "blue_whitish_veil"),
        rules=tuple(
            ("clinical_diagnosis", (str(code),), name)
            for code, name in enumerate(("common nevus", "atypical nevus", MELANOMA))
        ),
    ),
    replace(
        _PH2,
        signature=("image_name", "common_nevus", "atypical_nevus", "melanoma"),
        rules=_flags("melanoma", "atypical_nevus", "common_nevus"),
    ),
    Layout(
        "Derm7pt",
        ("case_num", "derm", "diagnosis"),
        named_in=("diagnosis",),
        images_at="../images",
        lists_all=True,
    ),
)
OWN_TABLE = "own table"


def layout_of(table: Table, named: Mapping[str, str]) -> Layout:
    """Recognise a table and find each role's column. `named` holds the user's choices."""
    present = set(table.columns)
    layout = next((x for x in LAYOUTS if present.issuperset(x.signature)), Layout(OWN_TABLE))
    found = {role: [name for name in names if name in present] for role, names in ALIASES.items()}
    # Of several columns that might name the image, one that holds file names does.
    first_row = table.rows[0] if table.rows else {}
    found["image"].sort(
        key=lambda name: not first_row.get(name, "").lower().endswith(IMAGE_SUFFIXES)
    )
    chosen = {role: column_name(name) for role, name in named.items()}
    chosen = {role: name for role, name in chosen.items() if name in present}
    columns = {role: names[0] for role, names in found.items() if names}
    columns |= {**layout.columns, **chosen}
    for name in columns.values():
        if any(other.startswith(f"{name}#") for other in present):
            raise ValueError(f"{table.path.name}: two columns are called {name!r}; rename one")
    layout = replace(layout, columns=columns)
    column = columns.get("diagnosis")
    if column is None or (layout.name != OWN_TABLE and "diagnosis" not in chosen):
        return layout
    if "diagnosis" not in chosen and len(found["diagnosis"]) > 1 and column != "diagnosis":
        names = " or ".join(map(repr, found["diagnosis"]))
        return replace(layout, doubt=f"its diagnosis may be in {names}; use --diagnosis-column")
    if recognise(column) == MELANOMA:
        return replace(layout, rules=_binary(column), named_in=())
    return replace(layout, rules=(), named_in=(column,))
