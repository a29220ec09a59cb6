"""What must not change a result: painted skin, scale, turns, casts; and who is turned away.

Usage: python -m benchmarks.robustness DATA_FOLDER
"""

import functools
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.special import logit
from scipy.stats import spearmanr

import dermoscopy as ds
from benchmarks.segmentation import darkened
from dermoscopy._parallel import Failure, attempt_each
from dermoscopy._types import Array, Mask, Pixels
from dermoscopy.models.fingerprint import fingerprint, recognised
from training import artifacts
from training.classifier import unstretched


def skin_changes(image: Pixels, mask: Mask, seed: int) -> dict[str, Pixels]:
    height, width = mask.shape
    y, x = np.ogrid[:height, :width]
    beyond = np.hypot(y - height / 2, x - width / 2) > min(height, width) / 2
    sticker = np.hypot(y - 0.25 * height, x - 0.85 * width) < 0.15 * height
    hairy, hair = (
        Image.fromarray(image),
        artifacts.hair(np.random.default_rng(seed), (width, height)),
    )
    hairy.paste(hair, mask=hair)
    painted = {
        "black circular frame": image * ~beyond[..., None],
        "dark hairs": np.asarray(hairy),
        "blue sticker": np.where(sticker[..., None], np.uint8([30, 80, 200]), image),
    }
    return {name: np.where(mask[..., None], image, new) for name, new in painted.items()}


def skin(data: ds.Dataset) -> None:
    moves = defaultdict(list)
    for seed, lesion in enumerate(data.lesions):
        image, mask = lesion.read()
        color = ds.skin_color(image, mask)
        cases = {name: (new, color) for name, new in skin_changes(image, mask, seed).items()}
        cases["deep brown skin"] = darkened(None, image, mask)[0], color * artifacts.DEEP_BROWN
        for name, (new, expected) in cases.items():
            try:
                moves[name].append(np.abs(ds.skin_color(new, mask) - expected).max())
            except ValueError:
                moves[name].append(np.nan)
    for name, found in moves.items():
        within, lost = np.sum(np.less_equal(found, 3)), np.isnan(found).sum()
        print(f"Skin colour, {name}: {within} of {len(found)} within 3 levels, "
              f"at most {np.nanmax(found):.0f}, {lost} without skin")  # fmt: skip


def _shrunk(array: Array) -> Array:
    picture = Image.fromarray(array * np.uint8(255) if array.dtype == bool else array)
    picture.thumbnail((256, 256), Image.Resampling.LANCZOS)
    return np.asarray(picture)


def _cast(gains: tuple[float, ...], array: Array) -> Array:
    return array if array.ndim == 2 else (array * np.float32(gains)).clip(0, 255).astype(np.uint8)


CHANGES = {
    "decoded array": np.asarray,
    "scaled to 256 pixels": _shrunk,
    "flipped": np.fliplr,
    "turned": np.rot90,
    "warm cast": functools.partial(_cast, (1.05, 1, 0.95)),
    "cool cast": functools.partial(_cast, (0.95, 1, 1.05)),
}


def _scores(lesions: list[ds.Lesion], change: object = None) -> Array:
    model = ds.load_model()

    def score(lesion: ds.Lesion) -> float:
        if change:
            mask = None if lesion.mask is None else change(lesion.read()[1])
            lesion = ds.Lesion(change(np.asarray(Image.open(lesion.image))), mask)
        return model.melanoma_score([lesion])[0]

    return np.array(
        [np.nan if isinstance(x, Failure) else x for x in attempt_each(score, lesions, -1)]
    )


def stability(data: ds.Dataset, masks: str) -> None:
    plain = _scores(data.lesions)
    for name, change in CHANGES.items():
        changed = _scores(data.lesions, change)
        rank = spearmanr(plain, changed, nan_policy="omit").statistic
        print(f"{masks} masks, {name}: rank correlation {rank:.3f}, "
              f"largest change {np.nanmax(np.abs(changed - plain)):.3f}")  # fmt: skip


def small_copies(full: ds.Dataset, small: ds.Dataset) -> None:
    twins = {lesion.id: lesion for lesion in small.lesions}
    large, little = _scores(full.lesions), _scores([twins[lesion.id] for lesion in full.lesions])
    rank, shift = spearmanr(large, little).statistic, np.mean(logit(large) - logit(little))
    print(f"Against the 256x192 JPEGs: rank correlation {rank:.3f}, log-odds {shift:+.2f}")


def turned_away(ham: ds.Dataset) -> None:
    for name, gains in (("as they are", (1, 1, 1)), ("darkened", artifacts.DEEP_BROWN)):
        refused = np.isnan(_scores(ham.lesions, functools.partial(_cast, gains)))
        print(f"HAM10000 without masks, {name}: {refused[ham.target == 1].mean():.2%} of melanomas "
              f"and {refused[ham.target == 0].mean():.2%} of the rest get no score")  # fmt: skip


def recognition(name: str, data: ds.Dataset) -> None:
    prints = [fingerprint(lesion.read()[0]) for lesion in data.lesions]
    seen = recognised(prints, ds.load_model().fingerprints_)
    print(f"{name}: {seen.sum()} of {len(seen)} taken for the bundled model's training images")


def main(folder: Path) -> None:
    full = ds.load_dataset(folder / "isic-full.csv").usable()
    ham = ds.load_dataset(folder / "ham10000.csv", masks=False)
    skin(full)
    stability(full, "Given")
    stability(replace(full, lesions=[ds.Lesion(x.image) for x in full.lesions]), "Automatic")
    small_copies(full, unstretched(ds.load_dataset(folder / "isic2017.csv")))
    turned_away(ham)
    recognition("isic-full.csv", full)
    recognition("HAM10000", ham)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
