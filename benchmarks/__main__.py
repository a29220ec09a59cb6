"""Time every function, estimator and command beside its baseline.

Usage: python -m benchmarks DATA_FOLDER [SECTION ...]
"""

import csv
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
from benchmarks import baselines
from benchmarks.timing import Work, command, compare, python

OPENCV = "NumPy and OpenCV"


def each(function: Callable[..., object], items: Iterable[Any]) -> Work:
    def work() -> None:
        for item in items:
            function(*(item if isinstance(item, tuple) else [item]))

    return work


class Benchmarks:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder, self.scratch = folder, scratch
        self.ham = ds.load_dataset(folder / "ham10000-mel-nv.csv")
        self.full = ds.load_dataset(folder / "isic-full.csv").usable().lesions
        self.usual = [x for x in self.full if Image.open(x.image).size == (1024, 768)]

    @functools.cached_property
    def sizes(self) -> dict[str, list[ds.Lesion]]:
        large = [self._remade(x, "large", (4896, 3672), 0) for x in self.usual[:3]]
        return {
            "200x150": self.ham.subset(range(0, 4000, 10)).usable().lesions,
            "1024x768": self.usual,
            "1024x768, ragged": [self._remade(x, "ragged", (1024, 768), 90) for x in self.usual],
            "18 megapixels": large,
            "isic-full.csv": self.full,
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
        data = self.ham.usable()
        X, y = ds.RelativeColorHistogram().transform(data.lesions), data.target == 1

        def ours() -> np.ndarray:
            kinds = (ds.StatisticalColorMapper, ds.FuzzyColorMapper)
            return np.hstack([kind().fit_transform(X, y) for kind in kinds])

        np.testing.assert_allclose(ours(), baselines.mappers(X, y), atol=1e-6)
        compare(
            "Both mappers on HAM10000", ours, "NumPy and SciPy", lambda: baselines.mappers(X, y)
        )

    def files(self) -> None:
        train, bundled = self.ham.subset(range(500)).usable(), ds.load_model()
        fitted = [
            kind().fit(train.lesions, train.target)
            for kind in (ds.BasisFeatureExtractor, ds.BasisFunctionClassifier)
        ]
        for size, files in self.sizes.items():
            bare = ds.load_dataset([lesion.image for lesion in files])
            bare = bare.without(bare.unreadable()).lesions
            arrays = [lesion.read()[0] for lesion in bare]
            cases = {
                "Files to the paper's features": (
                    functools.partial(fitted[0].transform, files),
                    files,
                ),
                "Files to the paper's probability": (
                    functools.partial(fitted[1].predict_proba, files),
                    files,
                ),
                "Files to the named features": (
                    functools.partial(ds.LesionFeatureExtractor().transform, files),
                    files,
                ),
                "Image file to probability": (functools.partial(bundled.predict_proba, bare), bare),
                "`segment` of an array": (each(ds.segment, arrays), bare),
            }
            for name, (ours, read) in cases.items():
                compare(
                    f"{name}, {size}", ours, "Decoding", each(baselines.decode, read), len(read), 3
                )
        explain = functools.partial(ds.explain, model=bundled)
        compare(
            "`explain`, 1024x768",
            each(explain, self.usual),
            "Decoding",
            each(baselines.decode, self.usual),
            len(self.usual),
            2,
        )

    def probe(self) -> None:
        if not importlib.util.find_spec("transformers"):
            return print(
                "The probe is left out: install the `probe` dependency group.", file=sys.stderr
            )
        import torch

        from benchmarks.probe import Embedder

        paths = [lesion.image for lesion in self.usual[:32]]
        ours = functools.partial(ds.load_model().predict_proba, paths)
        for dtype in (torch.bfloat16, torch.float32):
            theirs = functools.partial(Embedder(dtype), paths)
            compare(
                "1024x768 JPEG to probability",
                ours,
                f"DINOv2-small, {dtype}",
                theirs,
                len(paths),
                3,
            )

    def threads(self) -> None:
        methods = {
            "Files to histograms": lambda jobs: ds.RelativeColorHistogram(n_jobs=jobs).transform,
            "Files to probability": lambda jobs: ds.load_model().set_params(n_jobs=jobs).predict,
        }
        for size, repeats in (("200x150", 5), ("1024x768", 8), ("18 megapixels", 4)):
            files = self.sizes[size] * repeats
            for name, method in methods.items():
                two, one = (functools.partial(method(jobs), files) for jobs in (2, 1))
                compare(f"{name}, {size}, two threads", two, "One thread", one, len(files), 3)

    def commands(self) -> None:
        out, isic = self.scratch, self.folder / "isic2017.csv"
        for name, arguments, module in (
            ("--help", ["--help"], "numpy"),
            ("predict IMAGE", ["predict", self.usual[0].image], "sklearn.linear_model"),
        ):
            theirs = functools.partial(python, "-c", f"import {module}")
            compare(f"`{name}`", command(*arguments), f"`import {module}`", theirs, rounds=9)
        lesions = ds.load_dataset(isic).lesions
        compare(
            "`load_dataset`, ISIC 2017",
            lambda: ds.load_dataset(isic),
            "Decoding",
            each(baselines.decode, lesions),
            len(lesions),
            1,
        )
        for name in (
            "check",
            "segment",
            "features",
            "predict",
            "train",
            "evaluate",
            "reproduce",
            "report",
        ):
            ours = command(name, isic, *([] if name == "check" else ["-o", out / name]))
            compare(
                f"`{name}`, ISIC 2017, all cores",
                ours,
                "Decoding",
                each(baselines.decode, lesions),
                len(lesions),
                1,
            )

    def scale(self) -> None:
        def predict(count: int, jobs: int) -> Work:
            manifest = self.scratch / f"{count}.csv"
            with manifest.open("w", newline="") as file:
                rows = ((i, self.ham.lesions[i % len(self.ham)].image) for i in range(count))
                csv.writer(file).writerows([("id", "image"), *rows])
            work = command("predict", manifest, "-j", jobs, "-o", self.scratch / "scores.csv")
            return lambda: print(f"{count} images, {jobs} jobs: {work():.0f} MB", file=sys.stderr)

        compare(
            "`predict`, 100,000 images", predict(100_000, 2), "10,000", predict(10_000, 2), rounds=1
        )
        compare(
            "`predict`, 30,000 images, two jobs",
            predict(30_000, 2),
            "One job",
            predict(30_000, 1),
            30_000,
            1,
        )


if __name__ == "__main__":
    print("| Work | ms | Baseline | ms | Ratio |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        benchmarks = Benchmarks(Path(sys.argv[1]), Path(scratch))
        for section in sys.argv[2:] or [
            name for name in vars(Benchmarks) if name[0] != "_" and name != "sizes"
        ]:
            getattr(benchmarks, section)()
