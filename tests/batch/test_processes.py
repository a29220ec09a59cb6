"""Killed runs, forked workers, a cluster, and what importing does."""

import contextlib
import multiprocessing
import os
import signal
import sqlite3
import subprocess
import sys
import time

import psutil
import pytest
from numpy.testing import assert_array_equal

import dermoscopy as ds

COMMAND = [sys.executable, "-m", "dermoscopy"]


def long_manifest(manifest, rows):
    lines = [f"n{i},images/synthetic_{i % 40:03}.jpg\n" for i in range(rows)]
    manifest.write_text("id,image\n" + "".join(lines))
    return manifest


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_results(journal):
    address = f"{journal.as_uri()}?mode=ro"
    with (
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(sqlite3.connect(address, uri=True)) as db,
    ):
        return db.execute("SELECT count(*) FROM done").fetchone()[0] > 40
    return False


@pytest.fixture
def start(tmp_path):
    processes = []

    def launch(*arguments):
        processes.append(subprocess.Popen(list(map(str, arguments)), cwd=tmp_path))
        return processes[-1]

    yield launch
    for process in processes:
        process.kill()
        process.wait()


@pytest.mark.parametrize("changed", ["image", "model"])
def test_a_killed_run_resumes_without_stale_results(run, start, manifest, tmp_path, data, changed):
    model, output = tmp_path / "m", tmp_path / "p.csv"
    ds.save_model(ds.load_model("bundled-features"), model)
    arguments = "predict", long_manifest(manifest, 1200), "--model", model
    process = start(*COMMAND, *arguments, "-j", 1, "-o", output)
    wait_until(lambda: has_results(tmp_path / ".p.csv.resume"), process)
    process.kill()
    process.wait()
    assert not output.exists()
    assert not list(tmp_path.glob("*.tmp"))

    if changed == "model":
        other = ds.load_model("bundled-features").set_params(prevalence=0.5)
        ds.save_model(other, model, overwrite=True)
    else:
        images = manifest.parent / "images"
        (images / "synthetic_000.jpg").write_bytes((images / "synthetic_001.jpg").read_bytes())
    assert ("Reused" in run(*arguments, "-o", output).stderr) == (changed == "image")
    run(*arguments, "-o", tmp_path / "fresh.csv")
    assert output.read_bytes() == (tmp_path / "fresh.csv").read_bytes()


def test_a_cluster_that_loses_a_worker(run, start, manifest, tmp_path):
    from distributed import Client

    dask, contact = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    local = "--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", contact
    scheduler = start(*dask, "scheduler", *local, "--port", 0, "--dashboard-address", "127.0.0.1:0")
    wait_until(contact.exists, scheduler)
    worker = (
        *dask,
        "worker",
        *local,
        "--nthreads",
        1,
        "--no-nanny",
        "--dashboard-address",
        "127.0.0.1:0",
    )
    victim, _ = start(*worker), start(*worker)
    with Client(scheduler_file=contact, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        address = client.scheduler.address
    arguments = "predict", long_manifest(manifest, 3000), "--model", "bundled-features"
    process = start(*COMMAND, *arguments, "--scheduler", address, "-o", tmp_path / "far.csv")
    wait_until(lambda: has_results(tmp_path / ".far.csv.resume"), process)
    victim.kill()
    assert process.wait(300) == 0
    network = "predict", manifest.parent / "images", "--score-all"  # drawings may be refused
    assert run(*network, "--scheduler", address).stdout == run(*network).stdout
    run(*arguments, "-o", tmp_path / "near.csv")  # this many images run on local processes
    assert (tmp_path / "far.csv").read_bytes() == (tmp_path / "near.csv").read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="forking is only safe on Linux")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers(data):
    model, images = (
        ds.load_model().set_params(n_jobs=2),
        [lesion.image for lesion in data.lesions[:6]],
    )
    expected = model.melanoma_score(images)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(model.melanoma_score, [images]).get(120), expected)


def test_importing_changes_nothing(tmp_path):
    program = """
import sys, threading
import dermoscopy.cli
assert not {"numpy", "sklearn", "PIL"} & set(sys.modules)
import matplotlib, numpy
from PIL import Image, ImageFile

def state():
    return (Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES, numpy.geterr(),
            numpy.get_printoptions(), repr(matplotlib.rcParams), threading.active_count())

before = state()
from dermoscopy import *
assert state() == before
assert not {"onnxruntime", "torch", "matplotlib.pyplot"} & set(sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, cwd=tmp_path
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no HOME")
def test_segmenting_leaves_nothing_in_the_home_folder(manifest, tmp_path):
    """ONNX Runtime's telemetry would."""
    (home := tmp_path / "home").mkdir()
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    arguments = [*COMMAND, "predict", manifest.parent / "images/synthetic_000.jpg"]
    subprocess.run(arguments, env=environment | {"HOME": str(home)}, check=True, cwd=tmp_path)
    assert not list(home.rglob("*onnx*"))


def test_workers_end_with_a_killed_run(start, manifest, tmp_path):
    process = start(
        *COMMAND, "predict", long_manifest(manifest, 3000), "-j", 2, "-o", tmp_path / "p.csv"
    )
    wait_until(lambda: has_results(tmp_path / ".p.csv.resume"), process)
    workers = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    _, alive = psutil.wait_procs(workers, timeout=10)
    assert len(workers) >= 2
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C would reach the tests too")
@pytest.mark.parametrize("images", [1200, 3000], ids=["threads", "processes"])
def test_ctrl_c_ends_a_run_with_one_line(manifest, tmp_path, images):
    arguments = "predict", long_manifest(manifest, images), "-j", "2", "-o", tmp_path / "p.csv"
    with subprocess.Popen(
        [*COMMAND, *arguments],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: has_results(tmp_path / ".p.csv.resume"), process)
        os.killpg(process.pid, signal.SIGINT)
        messages = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in messages) == (2, False)
    assert messages.splitlines()[-1].startswith("Error: interrupted")


def test_output_in_a_narrow_code_page(manifest):
    manifest.write_text("id,image\n\u75e3,images/synthetic_000.jpg\n", "utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"\u75e3" in subprocess.check_output([*COMMAND, "predict", manifest], env=environment)


def test_predicting_needs_neither_scikit_learn_nor_scipy(manifest):
    program = """
import sys
from dermoscopy.cli import main
main(["predict", sys.argv[1]], standalone_mode=False)
assert not {"sklearn", "scipy", "joblib", "pandas", "matplotlib"} & set(sys.modules)
"""
    subprocess.run(
        [sys.executable, "-c", program, manifest.parent / "images/synthetic_000.jpg"], check=True
    )


def test_a_store_runs_no_code(run, manifest, tmp_path, monkeypatch):
    arguments = "features", manifest, "-o", tmp_path / "f.csv"
    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.unlink", lambda *_, **__: None)
        run(*arguments)
    with contextlib.closing(sqlite3.connect(tmp_path / ".f.csv.resume")) as store:
        store.execute("UPDATE done SET result = ?", [b"cos\ngetcwd\n(tR."])
        store.commit()
    assert "refers to os.getcwd" in run(*arguments, code=2).stderr
