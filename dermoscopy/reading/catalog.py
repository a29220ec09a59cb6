"""From a table, a folder or some files to one record per lesion."""

import contextlib
import filecmp
import functools
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from dermoscopy._types import PathLike
from dermoscopy.reading.files import DICOM_SUFFIXES, IMAGE_SUFFIXES
from dermoscopy.reading.layouts import ALIASES, OWN_TABLE, Layout, layout_of
from dermoscopy.reading.pairing import File, Files, as_file, split_name, walk
from dermoscopy.reading.records import Record, make_ids_unique, read_folder_names
from dermoscopy.reading.tables import (
    TABLE_SUFFIXES,
    NoHeaderError,
    Row,
    Table,
    column_name,
    fold,
    is_blank,
    read_table,
)

_TABLE_NAME = re.compile(r"(\.(csv|tsv|tab|xls[xm])|_metadata|(data|label).*\.txt)$")
_UNREAD = re.compile(r"\.(avif|gif|hei[cf]|jfif|jp2|ods|xls)$")


class Catalog:
    """The records of a data set, with what was found beside them."""

    def __init__(self, source: PathLike | Sequence[PathLike], columns: Mapping[str, str]) -> None:
        if unknown := set(columns) - set(ALIASES):
            raise ValueError(f"{unknown.pop()!r} is not one of the roles {', '.join(ALIASES)}")
        self._columns = columns
        self._records: dict[object, Record] = {}
        self._listing: list[File] | None = None
        self._walked: set[str] = set()  # when a whole folder is read
        self._copies: list[str] = []
        self.tables: list[tuple[Table, Layout]] = []
        self.notes: list[str] = []
        self.unpaired: list[str] = []
        paths = [Path(p) for p in ([source] if isinstance(source, str | os.PathLike) else source)]
        if not paths:
            raise ValueError("expected a table, a folder, or at least one image file")
        if len(paths) == 1 and not paths[0].exists():
            raise FileNotFoundError(f"{paths[0]}: no such file or folder")
        if len(paths) == 1 and paths[0].is_dir():
            self._read_folder(paths[0].resolve())
        elif len(paths) == 1 and paths[0].suffix.lower() in (*TABLE_SUFFIXES, ""):
            self._read_manifest(paths[0].parent.resolve() / paths[0].name)
        else:
            self._read_files(paths)
        for role, name in columns.items():
            if not any(column_name(name) in table.columns for table, _ in self.tables):
                raise ValueError(f"{paths[0]}: no table has the {role} column {name!r}")
        self.records = list(self._records.values())
        if not self.records:
            raise ValueError("; ".join([f"{paths[0]}: no images were found", *self.notes]))
        make_ids_unique(self.records)

    def paths(self) -> list[str]:
        """Every table, image and mask that belongs to the data set."""
        tables = [str(table.path) for table, _ in self.tables]
        images = [record.image.path for record in self._records.values() if record.image]
        masks = [record.mask for record in self._records.values() if record.mask]
        return tables + images + masks + self._copies

    @functools.cached_property
    def _files(self) -> Files:
        """The files below the root. A manifest whose paths all exist never needs them."""
        if self._listing is None:
            self._listing = list(walk(self._root, self.notes))
        return Files(self._listing)

    def _table(self, path: Path) -> tuple[Table, Layout]:
        named = [column_name(self._columns["image"])] if "image" in self._columns else []
        try:
            table = read_table(path, [*named, *ALIASES["image"]])
        except NoHeaderError as error:
            raise NoHeaderError(f"{error}, or name it with --image-column") from None
        return table, layout_of(table, self._columns)

    def _tables_among(self, files: list[File]) -> list[tuple[Table, Layout]]:
        found = []
        for file in files:
            if not file.suffix and _TABLE_NAME.search(file.key):
                try:
                    table, layout = self._table(Path(file.path))
                except NoHeaderError as error:
                    self.notes.append(f"skipped {error}")
                    continue
                our_output = {"id", "status"} <= set(table.columns) and not layout.has_labels
                if not our_output:
                    found.append((table, layout))
        return found

    def _read_files(self, paths: list[Path]) -> None:
        for path in paths:
            if path.is_dir() or path.suffix.lower() not in (*IMAGE_SUFFIXES, ".json"):
                raise ValueError(f"{path}: expected one table, one folder, or image files")
        absolute = [path.parent.resolve() / path.name for path in paths]
        self._root = Path(os.path.commonpath([path.parent for path in absolute]))
        self._listing = [
            as_file(str(path), path.parent.relative_to(self._root).parts) for path in absolute
        ]
        self._add_images(self._listing if len(paths) == 1 else self._files.images)
        if len(paths) > 1:
            self._pair_masks()

    def _read_manifest(self, path: Path) -> None:
        table, layout = self._table(path)
        self._root = Path(os.path.normpath(path.parent / layout.images_at))
        self._add_rows(table, layout, alone=True)
        if layout.name != OWN_TABLE:  # lesion ids often come in a second table
            beside = [as_file(str(other)) for other in sorted(path.parent.glob("[!.]*.csv"))]
            for other, its_layout in self._tables_among([f for f in beside if f.path != str(path)]):
                if not its_layout.has_labels:
                    self._add_rows(other, its_layout, extend=False)
        self._pair_masks()

    def _read_folder(self, root: Path) -> None:
        self._root = root
        self._listing = list(walk(root, self.notes))
        self._walked = {file.path for file in self._listing}
        unread = Counter(m[0] for file in self._listing if (m := _UNREAD.search(file.key)))
        self.notes += [f"skipped {n} {kind} files; convert them" for kind, n in unread.items()]
        tables = self._tables_among(self._listing)
        for table, layout in tables:
            if layout.has_labels or "mask" in layout.columns:
                self._add_rows(table, layout)
        if not any(layout.lists_all for _, layout in tables):
            self._add_images(self._files.images)
        for table, layout in tables:
            if not (layout.has_labels or "mask" in layout.columns):
                self._add_rows(table, layout, extend=False)
        self._records = {key: r for key, r in self._records.items() if r.id}
        self._pair_masks()
        labelled = any(layout.has_labels for _, layout in tables)
        read_folder_names(self._records.values(), for_diagnosis=not labelled)

    def _add_images(self, images: list[File]) -> None:
        named_masks = {record.mask for record in self._records.values()}
        listed = {
            record.image.key: record.image for record in self._records.values() if record.image
        }
        for image in images:
            if image.path in self._records or image.path in named_masks:
                continue
            # Some downloads hold each listed image twice, or as DICOM too.
            twin = listed.get(image.key)
            if twin and (
                image.suffix in DICOM_SUFFIXES or filecmp.cmp(twin.path, image.path, False)
            ):
                self._copies.append(image.path)
            else:
                self._records[image.path] = Record(split_name(Path(image.path).name)[0], image)

    def _locate(self, table: Table, cell: str, role: str) -> tuple[File, bool]:
        """The file that a cell names, and whether the cell was its exact path."""
        folder = f"{table.path.parent}{os.sep}"
        path = os.path.normpath(os.path.join(folder, cell.replace("\\", "/")))  # noqa: PTH118
        if os.path.isfile(path):  # noqa: PTH113 (pathlib is slow)
            if self._walked and path not in self._walked:
                # The file system ignores letter case, and the listing has the true spelling.
                with contextlib.suppress(LookupError):
                    return self._files.find(cell, role), True
            inside = path.removeprefix(f"{self._root}{os.sep}")
            return as_file(path, tuple(inside.split(os.sep)[:-1])), True  # noqa: PTH206
        return self._files.find(cell, role), False

    def _add_rows(
        self, table: Table, layout: Layout, *, alone: bool = False, extend: bool = True
    ) -> None:
        """Merge a table's rows into the records; `extend` lets it add new ones."""
        self.tables.append((table, layout))
        unwanted = 0
        for number, row in enumerate(table.rows, 1):
            cells = {role: row.get(column, "") for role, column in layout.columns.items()}
            if not layout.is_lesion(row) and (layout.id_form != ".+" or not extend):
                continue
            record = self._record(table, cells, number, alone and layout.name == OWN_TABLE)
            record.metadata, record.doubt = row, layout.doubt
            record.diagnosis = layout.diagnosis(row)
            key: object = record.image.path if record.image else as_file(cells["image"]).key
            if not cells["image"] or (alone and layout.name == OWN_TABLE):
                key = key, record.id
            if not layout.is_wanted(row):
                unwanted += 1
                if not alone:
                    self._records[key] = Record("", record.image)  # dropped at the end
            elif key in self._records:
                self._records[key].merge(record)
            elif extend:
                self._records[key] = record
        if unwanted:
            self.notes.append(f"{table.path.name}: left out {unwanted} non-dermoscopic images")

    def _record(self, table: Table, cells: Row, number: int, is_manifest: bool) -> Record:
        name = split_name(re.split(r"[\\/]", cells["image"])[-1])[0]
        own_id = cells.get("id", "") != cells["image"] and cells.get("id")
        record = Record(own_id or name or f"row {number}", pair_mask="mask" not in cells)
        record.lesion, record.patient = (
            "" if is_blank(cells.get(role, "")) else fold(cells[role])
            for role in ("lesion", "patient")
        )
        try:
            if not cells["image"]:
                raise LookupError("its row names no image")
            record.image, exact = self._locate(table, cells["image"], "image")
            if is_manifest and exact and re.search(r"[\\/]", cells["image"]):
                record.pair_mask = False  # a list of paths means just what it says
            if not is_blank(cells.get("mask", "")):
                record.mask = self._locate(table, cells["mask"], "mask")[0].path
        except LookupError as error:
            record.problem = str(error)
        return record

    def _pair_masks(self) -> None:
        for record in self._records.values():
            if record.image and record.pair_mask:
                try:
                    mask = self._files.mask_of(record.image)
                    record.mask = mask.path if mask else None
                except LookupError as error:
                    record.problem = str(error)
        if self._listing is not None:
            used = set(self.paths())
            spare = [f for f in self._files.masks + self._files.images if f.path not in used]
            self.unpaired = [str(Path(*f.folders, Path(f.path).name)) for f in spare]
