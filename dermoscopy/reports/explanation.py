"""Why one lesion got its score."""

import copy
import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from dermoscopy._about import prediction_text
from dermoscopy._types import Color, Floats, Pixels
from dermoscopy.criteria.measuring import find_criteria, shown_structures
from dermoscopy.datasets.lesion import Lesion, LesionLike
from dermoscopy.datasets.parallel import run_each
from dermoscopy.datasets.vocabulary import CATEGORIES
from dermoscopy.methods.method import Method
from dermoscopy.methods.samples import Sample
from dermoscopy.models.color_maps import color_maps_of
from dermoscopy.models.storage import read_method
from dermoscopy.network.classes import ClassesMethod
from dermoscopy.network.measuring import EncoderMethod
from dermoscopy.network.method import NetworkMethod
from dermoscopy.paper.method import PaperMethod
from dermoscopy.preprocessing.picture import Reader
from dermoscopy.reports.color_panels import ColorPanels, paint_color_panels
from dermoscopy.reports.evidence import Shares, interpolated, spread
from dermoscopy.reports.facts import about, positives_name, target_name
from dermoscopy.reports.findings import Finding, Term, abcd_terms, describe
from dermoscopy.reports.layers import Layer, Painter
from dermoscopy.reports.places import place_sentences
from dermoscopy.reports.reasons import (
    Reason,
    balance_sentence,
    by_category,
    find_reasons,
    leading_reasons,
)
from dermoscopy.reports.rendering import render

if TYPE_CHECKING:
    from dermoscopy.estimators.classifier import LesionClassifier

#: The longer side of the photograph on a lesion's own page.
PAGE_SIDE = 520


class Pictures(NamedTuple):
    """The border; the boundary region and skin; melanoma colours; and membership."""

    border: Pixels
    regions: Pixels
    melanoma_colors: Pixels
    membership: Pixels


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The result of `explain`. It renders in a notebook.

    Attributes
    ----------
    score, threshold : float
        On the scale that `score_name` gives: a probability, but for the paper's D and R rules.
        With own classes, the score is for the predicted class, and the threshold is None.
    target, prediction : str
        What the score and the evidence are for, such as "melanoma"; and the verdict or class.
    summary : list of str
        The sentences of its page.
    reasons : list of Reason
        Every feature, the most influential first. Their contributions and `baseline` add up
        to the log-odds, or for the D and R rules to the score.
    evidence : array of the image's height and width, or None for a model without a network
        Its sum, with `baseline` and the contributions of any metadata, is the log-odds.
    diagnoses, criteria : dicts, empty for a model without a network
        The probabilities of the seven diagnoses or of the own classes, and `CriteriaExtractor`'s
        columns. The criteria describe the lesion; they are not what the score is computed from.
    structure_maps : dict of arrays of the image's height and width
        For each structure that pages show, its probability at each pixel.
    photo : RGB array
        The image's field of view, scaled for a page.
    pictures : Pictures
        The photo with its border, its regions, and the paper's two colour maps.
    gamma, pi : arrays of 128
        The paper's two luminance histograms. These and the colour maps are those of
        "bundled-features" for a model that has none of its own.
    skin_color : (red, green, blue)
        With `skin_estimated` where no skin lay around the lesion.

    Examples
    --------
    >>> import numpy as np
    >>> from dermoscopy import make_lesions
    >>> why = explain(make_lesions(1, random_state=0).lesions[0])
    >>> bool(np.isclose(why.baseline + why.evidence.sum(), np.log(why.score / (1 - why.score))))
    True
    """

    id: str
    score: float
    threshold: float | None
    score_name: str
    target: str
    prediction: str
    summary: list[str]
    notes: list[str]
    mask_source: str
    skin_color: Color
    skin_estimated: bool
    baseline: float
    reasons: list[Reason]
    diagnoses: dict[str, float]
    photo: Pixels
    #: What can be laid over the photo: "outline", "evidence", and each of the `findings`.
    layers: dict[str, Layer]
    criteria: dict[str, float]
    findings: dict[str, Finding]
    abcd: list[Term]
    _method: Method
    #: The cells of the evidence, their box in the whole image, and that image's shape.
    _cells: tuple[Floats, Shares, tuple[int, ...]] | None
    #: The same for each structure's probabilities.
    _structures: dict[str, tuple[Floats, Shares, tuple[int, ...]]]
    #: The paper's panels, or what they are painted from if a plot asks for them.
    _panels: ColorPanels | Painter

    @functools.cached_property
    def about(self) -> dict[str, Any]:
        """What its page says of the model."""
        return about(self._method)

    @functools.cached_property
    def evidence(self) -> Floats | None:
        return self._cells and spread(*self._cells)

    @functools.cached_property
    def structure_maps(self) -> dict[str, Floats]:
        return {name: interpolated(*parts) for name, parts in self._structures.items()}

    @functools.cached_property
    def color_panels(self) -> ColorPanels:
        if isinstance(self._panels, ColorPanels):
            return self._panels
        return paint_color_panels(self._panels, color_maps_of(self._method))

    @functools.cached_property
    def pictures(self) -> Pictures:
        panels = self.color_panels
        layers = self.layers["outline"], panels.regions, panels.melanoma_colors, panels.membership
        return Pictures._make(layer.over(self.photo) for layer in layers)

    @property
    def gamma(self) -> Floats:
        return self.color_panels.gamma

    @property
    def pi(self) -> Floats:
        return self.color_panels.pi

    @property
    def above(self) -> bool | None:
        """Whether the score reaches the threshold, or None with own classes."""
        return None if self.threshold is None else self.score >= self.threshold

    @property
    def by_category(self) -> dict[str, float]:
        """The contributions summed by the kind of sign, or for the network by where they lie."""
        return by_category(self.reasons)

    def __repr__(self) -> str:
        return f"Explanation({self.id!r}, {self.score_name} {self.score:.3f}, for research only)"

    def to_html(self) -> str:
        """A page that opens offline."""
        return render("lesion.html", e=self, about=self.about)

    def _repr_html_(self) -> str:
        return render("lesion.html", e=self, about=self.about, fragment=True)


def explain(lesion: LesionLike, model: "LesionClassifier | None" = None) -> Explanation:
    """Score one lesion and say why.

    Parameters
    ----------
    lesion : Lesion, path or image
    model : fitted classifier, optional
        By default, the bundled network.

    Returns
    -------
    Explanation

    Examples
    --------
    >>> from dermoscopy import make_lesions
    >>> sorted(explain(make_lesions(1, random_state=0).lesions[0]).by_category)
    ['border', 'interior', 'surroundings']
    """
    from dermoscopy.estimators.classifier import fitted_method  # commands start without it

    method = read_method(None) if model is None else fitted_method(model)
    return run_each(functools.partial(explain_at, method, PAGE_SIDE), [lesion], None)[0]


def explain_at(method: Method, side: int, lesion: Lesion) -> Explanation:
    """Explain a lesion, with pictures of at most this many pixels a side."""
    reader = Reader(lesion)
    picture, view, sample, evidence = analysis = method.analyse(reader)
    table = method.table([sample.of(lesion)])
    score, diagnoses = float(method.scores(table)[0]), _diagnoses(method, sample)
    reasons, baseline = find_reasons(method, table, positives_name(method))
    if isinstance(method, ClassesMethod):
        threshold, above = None, None
        target = prediction = max(diagnoses, key=diagnoses.__getitem__)
    else:
        threshold, above = method.cutoff, score >= method.cutoff
        target, prediction = target_name(method), prediction_text(above)
    painter = Painter(analysis, side)
    layers, cells = {"outline": painter.border()}, None
    if evidence:
        layers["evidence"] = painter.evidence(*evidence)
        cells = evidence[0], analysis.in_whole(evidence[1]), picture.whole.shape
        summary = [balance_sentence(evidence[0].sum(), above, target)]
        summary += place_sentences(spread(*evidence, view.mask.shape), view.mask, target)
    else:
        summary = leading_reasons(reasons, target)
    criteria = find_criteria(view, reader) if isinstance(method, EncoderMethod) else None
    structures = (
        {
            name: (criteria.heat_maps[name], analysis.in_whole(criteria.box), picture.whole.shape)
            for name in shown_structures()
        }
        if criteria
        else {}
    )
    paper = isinstance(method, PaperMethod)  # its view is too large to keep
    return Explanation(
        id=lesion.id or "lesion",
        score=score,
        threshold=threshold,
        score_name=method.score_name,
        target=target,
        prediction=prediction,
        summary=summary,
        notes=method.notes(sample),
        mask_source=lesion.mask_source,
        skin_color=view.skin,
        skin_estimated=view.skin_estimated,
        baseline=baseline,
        reasons=reasons,
        diagnoses=diagnoses,
        photo=painter.photo,
        layers=layers | (painter.criteria(criteria) if criteria else {}),
        criteria=criteria.values if criteria else {},
        findings=describe(criteria) if criteria else {},
        abcd=abcd_terms(criteria) if criteria else [],
        _method=copy.copy(method),
        _cells=cells,
        _structures=structures,
        _panels=paint_color_panels(painter, color_maps_of(method)) if paper else painter,
    )


def _diagnoses(method: Method, sample: Sample) -> dict[str, float]:
    if isinstance(method, ClassesMethod):
        names = map(str, method.training.classes)
        return dict(zip(names, method.probabilities([sample])[0].tolist(), strict=True))
    if isinstance(method, NetworkMethod):
        probabilities = method.diagnoses([sample]).probabilities[0].tolist()
        return dict(zip(CATEGORIES, probabilities, strict=True))
    return {}
