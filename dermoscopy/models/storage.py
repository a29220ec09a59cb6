"""Saving and loading fitted classifiers. docs/formats.md describes the file."""

import numbers
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from dermoscopy._about import NOTICE, VERSION
from dermoscopy._types import Array, PathLike
from dermoscopy.color.basis import checked_basis
from dermoscopy.color.binning import BINS, LEVELS
from dermoscopy.color.maps import ColorMaps, check_share
from dermoscopy.features.catalog import FEATURES, FEATURES_VERSION
from dermoscopy.models.additive import Additive
from dermoscopy.models.archive import Archive, write_archive
from dermoscopy.models.base import QUANTILES, LesionClassifier
from dermoscopy.models.default import MelanomaClassifier
from dermoscopy.models.fingerprint import FINGERPRINT_BYTES
from dermoscopy.models.network import Network, layer_shapes
from dermoscopy.models.paper import BasisFunctionClassifier, Rule, columns_of
from dermoscopy.segmentation.network import SEGMENTER_VERSION

BUNDLED = Path(__file__).with_name("isic2017.model")
_VERSIONS = {"format": 1, "features": FEATURES_VERSION, "segmenter": SEGMENTER_VERSION}
_CLASSES = {kind.method: kind for kind in (MelanomaClassifier, BasisFunctionClassifier)}


def save_model(model: LesionClassifier, path: PathLike) -> None:
    """Write a fitted classifier as one file of plain arrays and JSON."""
    if not isinstance(model, MelanomaClassifier | BasisFunctionClassifier):
        raise ValueError(
            f"only this package's classifiers can be saved, not {type(model).__name__}"
        )
    check_is_fitted(model)
    document: dict[str, Any] = {
        "notice": NOTICE,
        "package_version": VERSION,
        "versions": _VERSIONS,
        "method": model.method,
        "parameters": parameters_of(model),
        "classes": model.classes_.tolist(),
        "melanoma_index": model.melanoma_index_,
        "image_area": model.image_area_,
        "alpha": model.maps_ and float(model.maps_.alpha),
        "feature_names": [feature.name for feature in model.definitions()],
    }
    arrays: dict[str, Array] = {
        "class_counts": model.class_counts_,
        "feature_quantiles": model.feature_quantiles_,
        "fingerprints": model.fingerprints_,
    }
    if maps := model.maps_:
        bins = np.flatnonzero(maps.membership).astype(np.uint32)
        arrays |= {"labels": maps.labels, "basis": maps.basis}
        arrays |= {"membership_bins": bins, "membership": maps.membership[bins]}
    if isinstance(model, MelanomaClassifier):
        arrays |= model.additive_._asdict() | {"melanoma_log_odds": model.melanoma_log_odds_}
    else:
        arrays["threshold"] = np.array([model.threshold_])
        arrays |= model.rule_.network._asdict() if model.rule_.network else {}
    write_archive(path, document, arrays)


def parameters_of(model: LesionClassifier) -> dict[str, Any]:
    """The parameters that shape a model, as JSON values."""
    parameters = model.get_params()
    del parameters["n_jobs"]
    if not isinstance(parameters["random_state"], numbers.Integral):
        parameters["random_state"] = None
    return {name: np.asarray(value).tolist() for name, value in parameters.items()}


def load_model(path: PathLike | None = None) -> LesionClassifier:
    """Read a model file, or without a path the bundled model. No code in the file is run."""
    with Path(BUNDLED if path is None else path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as content:
                archive = Archive(content)
                versions = archive.document["versions"]
                newer = next((name for name in _VERSIONS if versions[name] > _VERSIONS[name]), None)
                if not newer:
                    return _restore(archive)
        except Exception as error:  # zipfile, zlib, json and NumPy each have their own
            raise ValueError(
                f"{path}: not a dermoscopy model file, or damaged ({error})"
            ) from error
    raise ValueError(
        f"{path}: its {newer} version is newer than dermoscopy {VERSION} can read; upgrade"
    )


def _require(conditions: Iterable[object]) -> None:
    if not all(conditions):
        raise ValueError("a stored value is out of range")


def _restore(archive: Archive) -> LesionClassifier:
    document = archive.document
    model = _CLASSES[document["method"]](**document["parameters"])
    model.reader("score")  # checks the parameters
    model.maps_, model.image_area_ = None, document["image_area"]
    if document["alpha"] is not None or isinstance(model, BasisFunctionClassifier):
        check_share("alpha", document["alpha"])
        bins, membership = archive.array("membership_bins", "<u4", None), np.zeros(BINS)
        membership[bins] = archive.array("membership", "<f8", len(bins))
        model.maps_ = ColorMaps(
            archive.array("labels", "i1", BINS),
            membership,
            document["alpha"],
            checked_basis(archive.array("basis", "<f8", None, LEVELS)),
        )
    if isinstance(model, BasisFunctionClassifier):
        model.rule_ = _restore_rule(archive, model)
    elif isinstance(model, MelanomaClassifier):
        mean, scale, slope, bend, offset = (
            archive.array(name, "<f8", len(FEATURES)) for name in Additive._fields[:-1]
        )
        baseline = archive.array("baseline", "<f8", 1).item()
        model.additive_ = Additive(mean, scale, slope, bend, offset, baseline)
        model.melanoma_log_odds_ = np.sort(archive.array("melanoma_log_odds", "<f8", None))
        _require([scale.min() > 1e-30, len(model.melanoma_log_odds_)])
    names = [feature.name for feature in model.definitions()]
    model.class_counts_ = archive.array("class_counts", "<i8", 2)
    model.feature_quantiles_ = archive.array(
        "feature_quantiles", "<f8", 2, len(QUANTILES), len(names)
    )
    model.fingerprints_ = archive.array("fingerprints", "u1", None, FINGERPRINT_BYTES)
    model.classes_, model.melanoma_index_ = (
        np.array(document["classes"]),
        document["melanoma_index"],
    )
    _require(
        [
            document["versions"]["format"] == 1,
            document["feature_names"] == names,
            model.classes_.shape == (2,) and model.classes_[0] < model.classes_[1],
            isinstance(model.melanoma_index_, int) and model.melanoma_index_ in (0, 1),
            0 < model.class_counts_.min() <= model.class_counts_.max() < 2**40,
            model.image_area_ is None or 1 <= model.image_area_ <= 1e9,
        ]
    )
    return model


def _restore_rule(archive: Archive, model: BasisFunctionClassifier) -> Rule:
    threshold = archive.array("threshold", "<f8", 1).item()
    if model.score_name != "probability":
        return Rule(model.features, threshold)
    inputs = len(columns_of(model.features, len(model.maps_.basis)))
    weights = archive.array("weights", "<f8", sum(n * m for n, m in layer_shapes(inputs)))
    mean, scale = (archive.array(name, "<f8", inputs) for name in ("mean", "scale"))
    _require([scale.min() > 1e-30])
    return Rule(model.features, threshold, Network(mean, scale, weights))
