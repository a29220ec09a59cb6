"""Each form of a table gives the data set of its clean twin, and labels are never guessed."""

import openpyxl
import pytest

import dermoscopy as ds
from dermoscopy.reading.diagnoses import recognise

CLEAN = """id,image,diagnosis,lesion_id,site
007,pics/007.jpg,melanoma,A,épaule
010,pics/José.jpg,nevus,B,arm
011,pics/c.jpg,nevus,B,arm
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "pics").mkdir()
    for name in ("007", "José", "c"):
        (tmp_path / f"pics/{name}.jpg").write_text(name, "utf-8")

    def read(content, name="table.csv", **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return ds.load_dataset(tmp_path / name, **options)

    return read


def summary(data):
    lesions = [(lesion.id, lesion.image) for lesion in data.lesions]
    return lesions, data.target.tolist(), data.groups.tolist(), data.column("Site").tolist()


FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "letter case": CLEAN.replace("image,diagnosis,lesion_id", "IMAGE,Diagnosis,Lesion ID").replace(
        "melanoma", "MELANOMA"
    ),
    "padding": CLEAN.replace(",", " , "),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
    "title": "Images, 2020; clinic A\nImages\n\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "backslashes": CLEAN.replace("/", "\\"),
    "quotes": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()),
    "empty columns": "\n".join(f",{line},," for line in CLEAN.splitlines()),
    "rule and total": CLEAN + "-----\nTotal,3\n",
    "repeated header": CLEAN + CLEAN.splitlines()[0],
    "another machine's paths": CLEAN.replace("pics/", "C:\\Users\\me\\pics\\"),
    "bare names": CLEAN.replace("pics/", "").replace(".jpg", ""),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_forms(load, form):
    assert summary(load(FORMS[form])) == summary(load(CLEAN))
    assert summary(load(CLEAN))[1:] == ([1, 0, 0], [0, 1, 1], ["épaule", "arm", "arm"])


def test_xlsx_with_a_cover_sheet_and_formatted_numbers(load, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for line in ["A title", "", *CLEAN.splitlines()]:
        sheet.append([int(cell) if cell.isdigit() else cell for cell in line.split(",")])
        sheet.cell(sheet.max_row, 1).number_format = "000"
    book.save(tmp_path / "table.xlsx")
    assert summary(load(None, "table.xlsx")) == summary(load(CLEAN))


def test_an_id_that_lost_its_zeros(load):
    assert load("id,diagnosis\n7,melanoma\n").lesions[0].image.endswith("007.jpg")


def test_a_column_of_file_names_outranks_row_numbers(load):
    assert load("id,name\n7,c.jpg\n").lesions[0].image.endswith("c.jpg")


def test_named_columns(load):
    table = CLEAN.replace("id,image,diagnosis,lesion_id", "Nr,Foto,Befund,Herd")
    with pytest.raises(ValueError, match=r"table\.csv: .*--image-column"):
        load(table)
    columns = {"id": "nr", "image": "Foto", "diagnosis": "Befund", "lesion": "Herd"}
    assert summary(load(table, columns=columns)) == summary(load(CLEAN))
    with pytest.raises(ValueError, match="no table has the mask column 'Maske'"):
        load(CLEAN, columns={"mask": "Maske"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("image,diagnosis\nc,nevus,with melanoma\n", "row 2 has more cells"),
        ('image,diagnosis\nc,"nevus\n007,melanoma\n', "quote that is never closed"),
        ("image,diagnosis,Diagnosis\nc,nevus,melanoma\n", "two columns"),
        ("image,diagnosis\n", "no images"),
        ("", "no column"),
    ],
)
def test_ambiguous_tables_are_refused(load, content, cause):
    with pytest.raises(ValueError, match=f"table.csv: .*{cause}"):
        load(content)


@pytest.mark.parametrize(
    "text",
    ["MEL", "Melanoma (in situ)", "lentigo maligna", "Lentigo-Maligna", "LMM", "SSM", "Mélanome",
     "malignes Melanom", "melanoma arising in a nevus", "melanmoa in nevus", "MM ex naevo",
     "amelanotic melanoma", "Melanoma, not otherwise specified", "melanoma metastasis"],
)  # fmt: skip
def test_melanomas(text):
    assert recognise(text) == "melanoma"


@pytest.mark.parametrize(
    "text",
    ["NV", "naevus 5 mm", "melanocytic nevus", "melanosis", "melasma", "Nävus", "solar lentigo", "non-melanoma",
     "not melanoma", "basal cell carcinoma", "Benign", "reed or spitz nevus", "seborrheic_keratosis"],
)  # fmt: skip
def test_other_diagnoses(text):
    assert recognise(text) not in ("melanoma", None)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "unknown",
        "malignant",
        "1",
        "pending",
        "nevus?",
        "nevus vs melanoma",
        "malignant blue nevus",
        "not benign",
    ],
)
def test_unclear_diagnoses_are_never_negatives(load, text):
    data = load(f"image,diagnosis\nc,{text}\n007,nevus\n")
    assert data.target.tolist() == [-1, 0]
    assert list(data.unlabelled) == ["c"]


def test_choosing_classes(load):
    def target(*labels, column="diagnosis", **options):
        rows = "".join(f"{a},{b}\n" for a, b in zip(("007", "José", "c"), labels, strict=True))
        return load(f"image,{column}\n{rows}", **options).target.tolist()

    assert target("malignant", "benign", "LMM", positive=["Malignant"]) == [1, 0, 1]
    assert target("1.0", "0", "", column="label", positive=["1"]) == [1, 0, -1]
    assert target("yes", "No", "", column="melanoma") == [1, 0, -1]
    assert target("mel", "blue nevus", "bcc", negative=["nevus"]) == [1, 0]
    assert target("mel", "T2", "bcc", negative=["t2", "bcc"]) == [1, 0, 0]
    with pytest.raises(ValueError, match="cannot be a negative"):
        target("mel", "nv", "nv", negative=["lentigo maligna"])
    with pytest.raises(ValueError, match="no diagnosis is 'wart'"):
        target("mel", "nv", "nv", negative=["wart"])


def test_two_candidate_columns_or_two_answers_leave_it_open(load):
    assert (
        "--diagnosis-column"
        in load("image,clinical_diagnosis,histology\nc,nevus,melanoma\n").unlabelled["c"]
    )
    assert "listed as" in load("image,diagnosis\nc,nevus\nc,melanoma\n").unlabelled["c"]


def test_where(load):
    assert len(load(CLEAN, where={"SITE": "Arm"})) == 2
    assert len(load(CLEAN, where={"site": ["arm", "épaule"], "lesion_id": "a"})) == 1
    with pytest.raises(ValueError, match="the values are 'arm', 'épaule'"):
        load(CLEAN, where={"site": "leg"})
