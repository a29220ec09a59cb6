"""Why one lesion got its score."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from dermoscopy._about import prediction_text
from dermoscopy._parallel import run_each
from dermoscopy._types import Color, Floats
from dermoscopy.color.sparse import stack
from dermoscopy.features.family import Feature
from dermoscopy.models.base import QUANTILES, LesionClassifier
from dermoscopy.models.storage import load_model
from dermoscopy.reading.lesion import Lesion, LesionLike
from dermoscopy.reports.pictures import Pictures, draw_pictures
from dermoscopy.reports.rendering import about, render


class Reason(NamedTuple):
    """A feature's value and contribution, with its quantiles among the training lesions."""

    feature: Feature
    value: float
    contribution: float
    others: Floats
    melanomas: Floats

    @property
    def comparison(self) -> str:
        """Where the value stands among the training lesions, in words."""
        below = [np.interp(self.value, side, QUANTILES) for side in (self.others, self.melanomas)]
        above = [
            np.interp(-self.value, -side[::-1], QUANTILES) for side in (self.others, self.melanomas)
        ]
        # With ties, the share that is strictly lower is what the other direction leaves.
        word, rest = ("Higher", above) if sum(below) > sum(above) else ("Lower", below)
        return (
            f"{word} than in {1 - rest[0]:.0%} of the other training lesions "
            f"and {1 - rest[1]:.0%} of the melanomas."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The result of `explain`. It renders in a notebook.

    Attributes
    ----------
    score, threshold : float
        On the scale that `score_name` gives: a probability, but for the paper's D and R rules.
    reasons : list of Reason
        Every feature, the most influential first. Their contributions and `baseline` add up
        to the log-odds, or for the D and R rules to the score.
    pictures : Pictures
        RGB arrays: the image with its border, its regions, and the two colour maps.
    gamma, pi : arrays of 128, or None for a model that was fitted on a table of features
        The paper's two luminance histograms.
    """

    id: str
    score: float
    threshold: float
    score_name: str
    mask_source: str
    skin_color: Color
    baseline: float
    reasons: list[Reason]
    pictures: Pictures
    gamma: Floats | None
    pi: Floats | None
    about: dict[str, Any]

    @property
    def prediction(self) -> str:
        return prediction_text(self.score >= self.threshold)

    @property
    def by_category(self) -> dict[str, float]:
        """The contributions summed for asymmetry, border, colour, structure and size."""
        totals: dict[str, float] = {}
        for feature, _, contribution, *_ in self.reasons:
            totals[feature.category] = totals.get(feature.category, 0) + contribution
        return dict(sorted(totals.items()))

    def __repr__(self) -> str:
        return f"Explanation({self.id!r}, {self.score_name} {self.score:.3f}, for research only)"

    def to_html(self) -> str:
        """A page that opens offline."""
        return render("lesion.html", e=self, about=self.about)

    def _repr_html_(self) -> str:
        return render("lesion.html", e=self, about=self.about, fragment=True)


def explain(lesion: LesionLike, model: LesionClassifier | None = None) -> Explanation:
    """Score one lesion and say why, with the bundled model unless another is given.

    Examples
    --------
    >>> from dermoscopy import make_lesions
    >>> sorted(explain(make_lesions(1, random_state=0).lesions[0]).by_category)
    ['asymmetry', 'border', 'colour', 'size', 'structure']
    """
    chosen = load_model() if model is None else model
    check_is_fitted(chosen)
    return run_each(lambda one: explain_at(chosen, one, 520), [lesion], None)[0]


def explain_at(model: LesionClassifier, lesion: Lesion, width: int) -> Explanation:
    """Explain a lesion, with pictures of at most this many pixels a side."""
    image, mask = lesion.read()
    view, sample = model.view(Lesion(image, mask, skin=lesion.skin))
    features = model.feature_table([sample])
    (contributions,), baseline = model.explain_table(features)
    columns = model.feature_quantiles_.transpose(0, 2, 1)
    reasons = map(
        Reason, model.definitions(), features[0].tolist(), contributions.tolist(), *columns
    )
    gamma = pi = None
    if model.maps_ and sample.histogram:
        (gamma,), (pi,), _ = model.maps_.luminance(stack([sample.histogram]))
    return Explanation(
        id=lesion.id or "lesion",
        score=float(model.score_table(features)[0]),
        threshold=model.cutoff,
        score_name=model.score_name,
        mask_source=lesion.mask_source,
        skin_color=view.skin,
        baseline=baseline,
        reasons=sorted(reasons, key=lambda reason: -abs(reason.contribution)),
        pictures=draw_pictures(image, view, model, width, measured_skin=lesion.skin is None),
        gamma=gamma,
        pi=pi,
        about=about(model),
    )
