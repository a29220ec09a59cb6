"""What a command may replace, and what an interrupted one keeps."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

import dermoscopy as ds
from dermoscopy.batch.outputs import mask_names
from dermoscopy.io.atomic import replacing, write_text
from dermoscopy.measuring.store import _package_stamp
from dermoscopy.network.encoder import bundled_model_path

posix_modes = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
QUICK = "--model", "bundled-features"


@pytest.fixture
def interrupt_at(monkeypatch):
    """Press Ctrl-C, once, just after a file of this name is written."""
    replace = Path.replace

    def arrange(name):
        def interrupted(temporary, target):
            replace(temporary, target)
            if target.name == name:
                monkeypatch.setattr(Path, "replace", replace)
                raise KeyboardInterrupt

        monkeypatch.setattr(Path, "replace", interrupted)

    return arrange


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("predict", ""),
        ("features", ""),
        ("train", ""),
        ("report", ""),
        ("segment", "synthetic_039_segmentation.png"),
        ("evaluate", "figures/roc.pdf"),
        ("reproduce", "tables.csv"),
    ],
)
def test_an_existing_output_is_refused_before_any_work(
    run, manifest, tmp_path, monkeypatch, command, name
):
    ds.save_model(ds.load_model("bundled-features"), theirs := tmp_path / "out" / name)
    content = theirs.read_bytes()
    monkeypatch.setattr(ds.Lesion, "read", lambda _: pytest.fail("an image was read"))
    assert "use --overwrite" in run(command, manifest, "-o", tmp_path / "out", code=2).stderr
    assert theirs.read_bytes() == content


def test_a_finished_runs_output_needs_overwrite_too(run, manifest, tmp_path):
    arguments = "features", manifest, "--where", "site=arm", "-o", tmp_path / "f.csv"
    run(*arguments)
    run(*arguments, code=2)
    run(*arguments, "--overwrite")
    (tmp_path / "f.csv").unlink()
    run(*arguments)
    left = sorted(path.name for path in tmp_path.iterdir())
    assert left == ["data", "f.csv", "f.csv.provenance.json"]


def test_segment_keeps_an_earlier_mask_whose_image_is_gone(run, manifest, tmp_path):
    arguments = "segment", manifest, "--where", "site=arm", "-o", tmp_path / "out"
    run(*arguments)
    (manifest.parent / "images/synthetic_000.jpg").unlink()
    run(*arguments, "--overwrite", code=1)
    assert (tmp_path / "out/synthetic_000_segmentation.png").exists()


def test_a_file_that_appears_during_the_run_stays(run, manifest, tmp_path, monkeypatch):
    output, read = tmp_path / "f.csv", ds.Lesion.read
    monkeypatch.setattr(ds.Lesion, "read", lambda x: output.write_text("mine") and read(x))
    assert "use --overwrite" in run("features", manifest, "-o", output, code=2).stderr
    assert output.read_text() == "mine"
    assert "Reused 40 " in run("features", manifest, "-o", output, "--overwrite").stderr


@pytest.mark.parametrize(
    ("command", "name"),
    [(["segment"], "synthetic_007_segmentation.png"), (["evaluate", *QUICK], "predictions.csv")],
)
def test_a_run_that_stopped_while_writing_goes_on(
    run, manifest, tmp_path, interrupt_at, command, name
):
    arguments = *command, manifest, "-o", (folder := tmp_path / "out")
    interrupt_at(name)
    assert "interrupted" in run(*arguments, code=2).stderr
    written = (folder / name).read_bytes()
    (folder / name).write_bytes(written + b"edited")
    assert "use --overwrite" in run(*arguments, code=2).stderr
    (folder / name).write_bytes(written)
    assert "Reused 40 " in run(*arguments).stderr
    assert not list(folder.glob(".*"))


def test_kept_results_depend_on_the_bundled_weights_and_not_on_bytecode():
    files = {Path(stamp[0]) for stamp in _package_stamp()[0]}
    assert bundled_model_path() in files
    assert ".pyc" not in {path.suffix for path in files}


def test_a_second_run_is_refused_and_spoils_nothing(run, manifest, tmp_path):
    with closing(sqlite3.connect(store := tmp_path / ".f.csv.resume")) as first_run:
        first_run.execute("BEGIN IMMEDIATE")
        assert "another run" in run("features", manifest, "-o", tmp_path / "f.csv", code=2).stderr
        assert store.exists()


def test_the_demo_replaces_only_its_own_unchanged_files(run, tmp_path, monkeypatch):
    def write(saved, report, seed):
        for path in (saved, report):
            write_text(path, f"{path.name} {seed}")

    monkeypatch.setattr("dermoscopy.cli.demo._train_and_report", write)
    for seed in range(3):
        run("demo", "-o", tmp_path, "--seed", seed)
    (tmp_path / "synthetic.model").write_text("mine")
    assert "use --overwrite" in run("demo", "-o", tmp_path, code=2).stderr
    assert (tmp_path / "synthetic.model").read_text() == "mine"


@posix_modes
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o400])
def test_a_replaced_file_keeps_its_mode(tmp_path, mode):
    (path := tmp_path / "notes.csv").touch()
    path.chmod(mode)
    with replacing(path) as temporary:
        temporary.write_text("new")
        assert temporary.stat().st_mode & 0o077 == 0
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


def test_a_new_file_gets_the_usual_mode(tmp_path):
    write_text(tmp_path / "ours", "")
    (tmp_path / "plain").write_text("")
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_an_output_that_is_open_elsewhere(run, manifest, tmp_path, monkeypatch):
    def as_on_windows(temporary, target):
        raise PermissionError(13, "Access is denied", str(temporary))

    arguments = "features", manifest, "-o", tmp_path / "f.csv"
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        assert "f.csv: Access is denied; close any program" in run(*arguments, code=2).stderr
    assert "Reused 40 " in run(*arguments).stderr


def test_masks_names_suit_every_system():
    names = mask_names(
        ["plain", "con", "CON.1", "lpt1 .x", "Mole", "mole", "é", "e\u0301", "x" * 300]
    )
    assert names[:2] == ["plain_segmentation.png", "con_segmentation.png"]
    assert [name.split("-")[0] for name in names[2:6]] == ["_CON.1", "_lpt1 .x", "Mole", "mole"]
    assert len({name.partition("-")[2] for name in names[2:]}) == 7
    assert len(names[-1]) < 255


@pytest.mark.skipif(sys.platform == "win32", reason="the whole path would be too long")
def test_an_output_with_the_longest_name(run, manifest, tmp_path):
    run("train", manifest, "--method", "paper", "-o", tmp_path / ("x" * 255))
