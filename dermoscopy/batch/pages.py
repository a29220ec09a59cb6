"""The pages for a batch, an evaluation, a reproduction and a model."""

from collections.abc import Iterable, Iterator

import numpy as np

from dermoscopy import plots
from dermoscopy._parallel import Failure
from dermoscopy.evaluation.protocol import Reproduction
from dermoscopy.evaluation.scoring import Evaluation
from dermoscopy.models.base import LesionClassifier
from dermoscopy.reading.lesion import Lesion
from dermoscopy.reports.explanation import explain_at
from dermoscopy.reports.pictures import fitted
from dermoscopy.reports.rendering import about, chart, photo, render, stream

MAX_GALLERY = 20_000
_MISTAKES = 8


def gallery_card(model: LesionClassifier, lesion: Lesion) -> str:
    """One lesion's card and detail, as HTML."""
    return render("card.html", e=explain_at(model, lesion, 248))


def gallery_page(
    model: LesionClassifier,
    cards: Iterable[tuple[Lesion, str | Failure]],
    *,
    synthetic: bool = False,
) -> Iterator[str]:
    """The pieces of a gallery, made as the cards arrive."""
    return stream("gallery.html", cards=cards, about=about(model), synthetic=synthetic)


def evaluation_page(evaluation: Evaluation) -> str:
    charts = {
        "ROC curve": plots.plot_roc,
        "Precision and recall": plots.plot_precision_recall,
        "Confusion matrix at the threshold": plots.plot_confusion,
    }
    if evaluation.model.score_name == "probability":
        charts["Calibration"] = plots.plot_calibration
    data, scores = evaluation.data, evaluation.scores
    rising, wrong = np.argsort(scores, kind="stable"), evaluation.above != (data.target == 1)
    worst = {
        "Melanomas with the lowest scores": rising[(wrong & (data.target == 1))[rising]],
        "Other lesions with the highest scores": rising[(wrong & (data.target == 0))[rising]][::-1],
    }
    mistakes = {
        title: [
            (
                data.lesions[i].id,
                data.diagnoses[i],
                scores[i],
                photo(fitted(data.lesions[i].read()[0], 320)),
            )
            for i in rows[:_MISTAKES]
        ]
        for title, rows in worst.items()
    }
    return render(
        "evaluation.html",
        m=evaluation.metrics,
        charts={title: chart(plot, evaluation) for title, plot in charts.items()},
        mistakes=mistakes,
        excluded=data.excluded,
        about=about(evaluation.model),
    )


def reproduction_page(reproduction: Reproduction) -> str:
    parameters = {"trials": reproduction.trials, "random_state": reproduction.random_state}
    return render(
        "reproduction.html",
        r=reproduction,
        chart=chart(plots.plot_reproduction, reproduction, size=(7, 5.5)),
        about={"model": "BasisFunctionClassifier", "parameters": parameters},
    )


def model_page(model: LesionClassifier) -> str:
    charts = {}
    if model.maps_:
        charts["Colours typical of melanoma"] = chart(plots.plot_color_map, model)
        charts["The basis functions"] = chart(plots.plot_basis_functions, model.maps_.basis)
    effects = sorted(
        zip(model.definitions(), *model.feature_effects().T.tolist(), strict=True),
        key=lambda row: min(row[1:]) - max(row[1:]),
    )
    return render(
        "model.html",
        charts=charts,
        effects_chart=chart(plots.plot_feature_effects, model, size=(8.8, 5.5)),
        effects=effects,
        about=about(model),
    )
