"""Time every function, estimator and command beside its baseline.

Usage: python -m benchmarks DATA_FOLDER [SECTION ...]
"""

import functools
import importlib.util
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

import dermoscopy as ds
from benchmarks import baselines, workflows
from benchmarks.timing import Work, command, compare, compile_sources, python
from dermoscopy._registry import BUNDLED_MODELS

OPENCV = "NumPy and OpenCV"
SECTIONS = ("kernels", "mappers", "files", "probe", "threads", "commands", "workflows")
WRITERS = ("segment", "features", "predict", "train", "evaluate", "reproduce", "report")


def each(function: Callable[..., object], items: Iterable[Any]) -> Work:
    def work() -> None:
        for item in items:
            function(*(item if isinstance(item, tuple) else [item]))

    return work


def against_decoding(name: str, ours: Work, lesions: list[ds.Lesion], rounds: int = 3) -> None:
    compare(name, ours, "Decoding", each(baselines.decode, lesions), len(lesions), rounds)


class Benchmarks:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder, self.scratch = folder, scratch
        self.ham = ds.load_dataset(folder / "ham10000-mel-nv.csv")
        self.full = ds.load_dataset(folder / "isic-full.csv").lesions
        self.usual = [x for x in self.full if Image.open(x.image).size == (1024, 768)][:32]

    @functools.cached_property
    def sizes(self) -> dict[str, list[ds.Lesion]]:
        large = [self._remade(x, "large", (4896, 3672), 0) for x in self.usual[:3]]
        return {
            "200x150": [self._remade(x, "small", (200, 150), 0) for x in self.full[:200]],
            "768x576": [self._remade(x, "medium", (768, 576), 0) for x in self.usual],
            "1024x768": self.usual,
            "1024x768, ragged": [self._remade(x, "ragged", (1024, 768), 90) for x in self.usual],
            "18 megapixels": large,
        }

    def _remade(self, lesion: ds.Lesion, name: str, size: tuple[int, int], noise: int) -> ds.Lesion:
        """A copy on disk, scaled, and with noise across a soft border."""
        image, mask = (self.scratch / f"{name}-{lesion.id}{end}" for end in (".jpg", ".png"))
        Image.open(lesion.image).resize(size).save(image, quality=90)
        soft = np.asarray(Image.open(lesion.mask).reduce(48).resize(size), float)
        soft += np.random.default_rng(0).uniform(-noise, noise, soft.shape)
        Image.fromarray((soft > 127) * np.uint8(255)).save(mask)
        return ds.Lesion(str(image), str(mask))

    def kernels(self) -> None:
        for size, files in self.sizes.items():
            arrays, n = [lesion.read() for lesion in files], len(files)
            lesions, masks = [ds.Lesion(*pair) for pair in arrays], [mask for _, mask in arrays]
            cases = {
                "Arrays to the 50% histogram": (
                    functools.partial(ds.RelativeColorHistogram().transform, lesions),
                    each(baselines.histogram, arrays),
                ),
                "`skin_color`": (each(ds.skin_color, arrays), each(baselines.skin_color, arrays)),
                "`boundary_region`": (
                    each(ds.boundary_region, masks),
                    each(baselines.boundary_region, masks),
                ),
            }
            for name, (ours, theirs) in cases.items():
                compare(f"{name}, {size}", ours, OPENCV, theirs, n, 3)

    def mappers(self) -> None:
        data = self.ham.subset(range(0, len(self.ham), 2))
        X, y = ds.RelativeColorHistogram(n_jobs=-1).transform(data.lesions), data.target == 1

        def ours() -> np.ndarray:
            kinds = (ds.StatisticalColorMapper, ds.FuzzyColorMapper)
            return np.hstack([kind().fit_transform(X, y) for kind in kinds])

        np.testing.assert_allclose(ours(), baselines.mappers(X, y), atol=1e-6)
        compare(
            "Both mappers on 3,909 images", ours, "NumPy and SciPy", lambda: baselines.mappers(X, y)
        )

    def files(self) -> None:
        train, bundled = self.ham.subset(range(500)), ds.load_model()
        extractor = ds.BasisFeatureExtractor().fit(train.lesions, train.target)
        classifier = ds.BasisFunctionClassifier().fit(train.lesions, train.target)
        methods = {
            "the paper's features": extractor.transform,
            "the paper's probability": classifier.predict_proba,
            "the named features": ds.LesionFeatureExtractor().transform,
            "the embedding": ds.LesionEmbedder().transform,
            "the criteria": ds.CriteriaExtractor().transform,
        }
        for size, files in self.sizes.items():
            for name, method in methods.items():
                against_decoding(
                    f"Files to {name}, {size}", functools.partial(method, files[:32]), files[:32]
                )
            bare = [ds.Lesion(lesion.image) for lesion in files[:32]]
            for name in BUNDLED_MODELS:
                ours = functools.partial(ds.predict, bare, ds.load_model(name), n_jobs=1)
                against_decoding(f"Image file to probability, {name}, {size}", ours, bare)
            ours = each(functools.partial(ds.segment, score_all=True), [x.read()[0] for x in bare])
            against_decoding(f"`segment` of an array, {size}", ours, bare)
        ours = each(functools.partial(ds.explain, model=bundled), self.usual)
        against_decoding("`explain`, 1024x768", ours, self.usual)

    def probe(self) -> None:
        if not importlib.util.find_spec("transformers"):
            print("The probe is left out: install the `probe` group.", file=sys.stderr)
            return
        from benchmarks.probe import Embedder

        paths = [x.image for x in self.usual]
        for name in BUNDLED_MODELS:
            ours = functools.partial(ds.predict, paths, ds.load_model(name), n_jobs=1)
            theirs = functools.partial(Embedder(), paths)
            title = f"1024x768 JPEG to probability, {name}"
            compare(title, ours, "DINOv2-small", theirs, len(paths), 3)

    def threads(self) -> None:
        methods = {
            "Files to histograms": lambda jobs: ds.RelativeColorHistogram(n_jobs=jobs).transform,
            "Files to probability": lambda jobs: ds.load_model().set_params(n_jobs=jobs).predict,
        }
        for size, repeats in (("200x150", 2), ("1024x768", 4)):
            files = self.sizes[size] * repeats
            for name, method in methods.items():
                two, one = (functools.partial(method(jobs), files) for jobs in (2, 1))
                compare(f"{name}, {size}, two threads", two, "One thread", one, len(files), 3)

    def commands(self) -> None:
        for name, arguments, modules in (
            ("--help", ["--help"], "numpy"),
            ("predict IMAGE", ["predict", self.usual[0].image], "numpy, PIL.Image, onnxruntime"),
        ):
            theirs = functools.partial(python, "-c", f"import {modules}")
            compare(f"`{name}`", command(*arguments), f"`import {modules}`", theirs, rounds=9)
        data = self.folder / "ham10000.csv", "--where", "dataset=rosendahl", "--where", "sex=female"
        count = len(ds.load_dataset(data[0], where={"dataset": "rosendahl", "sex": "female"}))
        works = {
            name: command(name, *data, "-o", self.scratch / name, "--overwrite") for name in WRITERS
        }
        predict = works.pop("predict")
        for name, ours in (works | {"check": command("check", *data)}).items():
            compare(f"`{name}`, {count:,} images, all cores", ours, "`predict`", predict, count, 1)
        for name in ("train", "evaluate"):
            ours = command(
                name, *data, "--classes", "diagnosis", "-o", self.scratch / f"{name}-own"
            )
            compare(f"`{name} --classes`, all cores", ours, "`predict`", predict, count, 1)
        megabytes = (self.scratch / "report").stat().st_size / count / 1000
        print(f"A gallery has {megabytes:.0f} MB for each 1,000 lesions", file=sys.stderr)

    def workflows(self) -> None:
        for size in ("200x150", "1024x768", "18 megapixels"):
            workflows.one_picture(size, self.sizes[size][0], self.scratch)
        workflows.export(self.usual[0].image, self.scratch)
        workflows.data_sets(self.folder, self.scratch)


if __name__ == "__main__":
    compile_sources()
    print("| Work | ms | Baseline | ms | Ratio |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        benchmarks = Benchmarks(Path(sys.argv[1]), Path(scratch))
        for section in sys.argv[2:] or SECTIONS:
            getattr(benchmarks, section)()
