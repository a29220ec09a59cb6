"""Subgroups, and the tables of other models' scores."""

import numpy as np
import pytest

import dermoscopy as ds
from dermoscopy.batch.scores import score_columns, scores_in
from dermoscopy.evaluation.comparisons import check_scores
from dermoscopy.evaluation.strata import strata

COUNT = 24
IDS = [f"img{row}" for row in range(COUNT)]
DIAGNOSES = np.array(["melanoma", "nevus", "bcc"])[np.arange(COUNT) % 3]
TRUTH = (DIAGNOSES == "melanoma").astype(int)
CODES = np.arange(COUNT) % 3
SCORES, MORE_SCORES = np.random.default_rng(0).random((2, COUNT)).round(3)
AGES = np.arange(COUNT) + 30


def listed(**metadata):
    lesions = [ds.Lesion(f"{id}.jpg", id=id) for id in IDS]
    columns = {name: list(map(str, cells)) for name, cells in metadata.items()}
    return ds.Dataset(lesions, DIAGNOSES, metadata=columns)


@pytest.fixture
def table(tmp_path):
    def write(**columns):
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        (path := tmp_path / "t.csv").write_text("\n".join(",".join(map(str, x)) for x in rows))
        return path

    return write


@pytest.mark.parametrize(
    "columns",
    [
        {"id": IDS, "melanoma": TRUTH, "my_model": SCORES},
        {"image_name": IDS, "target": TRUTH, "pred": SCORES},
        {"image_name": IDS, "target": SCORES},
        {"id": IDS, "dx": CODES, "fold": np.arange(COUNT) % 5, "age": AGES, "p": SCORES},
        {"id": range(COUNT), "image": [f"{id.upper()}.png" for id in IDS], "p": SCORES},
        {"image": IDS, "NV": MORE_SCORES, "MEL": SCORES},
        {"id": IDS, "seconds": MORE_SCORES, "Probability": SCORES},
    ],
)
def test_the_only_possible_scores_are_taken(table, columns):
    (column,) = score_columns({"t": table(**columns)}, [], listed(age=AGES)).values()
    assert scores_in(column) == dict(zip(IDS, SCORES, strict=True))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": SCORES, "b": MORE_SCORES}, "'a' or 'b'; name one with --compare-column"),
        ({"melanoma": SCORES, "mine": MORE_SCORES}, "'melanoma' or 'mine'"),
        ({"rating": np.arange(COUNT) % 5, "seconds": SCORES}, "'rating' or 'seconds'"),
        ({"row": range(COUNT), "melanoma": TRUTH}, "no column plainly"),
        ({"melanoma": TRUTH}, "--readers"),
        ({"code": CODES}, "no column plainly"),
        ({"nevus": SCORES}, "no column plainly"),
        ({"age": AGES}, "no column plainly"),
    ],
)
def test_no_column_is_guessed(table, columns, message):
    with pytest.raises(ValueError, match=message):
        score_columns({"t": table(id=IDS, **columns)}, [], listed(age=AGES))


def test_columns_can_be_named_also_in_the_data(table):
    path = table(id=IDS, a=SCORES, b=MORE_SCORES)
    found = score_columns({"t": path}, ["B", "Old model"], listed(old_model=SCORES))
    assert {name: list(scores_in(column).values()) for name, column in found.items()} == {
        "t": MORE_SCORES.tolist(),
        "old_model": SCORES.tolist(),
    }


@pytest.mark.parametrize(
    ("values", "message"), [(TRUTH, "readers="), (SCORES > 0.5, "readers="), (CODES, "restate")]
)
def test_calls_and_the_truth_are_no_scores_even_when_named(values, message):
    with pytest.raises(ValueError, match=message):
        check_scores(listed(), "theirs", dict(zip(IDS, values, strict=True)))


@pytest.mark.parametrize("parameter", ["readers", "compare"])
def test_a_path_in_place_of_a_table_names_the_remedy(data, parameter):
    with pytest.raises(ValueError, match=r"not a str; read a file with pandas\.read_csv"):
        ds.evaluate(data, **{parameter: "calls.csv"})


def sizes(cells):
    return {name: among.sum() for name, among in strata(listed(x=cells), "x").items()}


def test_spellings_of_one_value_are_one_subgroup():
    assert sizes(["male", "Male", "male ", "FEMALE", "", "n/a"] * 4) == {
        "FEMALE": 4,
        "male": 12,
        "": 8,
    }


def test_measurements_are_binned_and_codes_are_not():
    assert sizes([*AGES[:20], *[""] * 4]) == {
        "30 to 34": 5,
        "35 to 39": 5,
        "40 to 44": 5,
        "45 to 49": 5,
        "": 4,
    }
    assert sizes(["10", "2", "2.0", "1"] * 6) == {"1": 6, "2": 12, "10": 6}
