"""Filling the HTML templates. All text is escaped, and all pictures are embedded."""

import base64
import functools
import io
from collections.abc import Callable, Iterator
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from dermoscopy._about import NOTICE, VERSION
from dermoscopy._types import Floats, Pixels
from dermoscopy.models.base import LesionClassifier
from dermoscopy.models.storage import parameters_of
from dermoscopy.reports import pictures


def about(model: LesionClassifier) -> dict[str, Any]:
    """What a page says of its model."""
    parameters = parameters_of(model)
    if parameters.get("basis"):
        parameters["basis"] = f"{len(parameters['basis'])} functions of the user's"
    facts = {"model": type(model).__name__, "parameters": parameters}
    if model.__sklearn_is_fitted__():
        others, melanomas = model.class_counts_.tolist()
        prevalence = getattr(model, "prevalence_", melanomas / (others + melanomas))
        facts |= {"melanomas": melanomas, "others": others, "prevalence": prevalence}
    return facts


def _data_uri(kind: str, content: io.BytesIO) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"


def photo(pixels: Pixels, quality: int = 85) -> str:
    """Encode bare pixels, so that no metadata of the original file can follow."""
    Image.fromarray(pixels).save(content := io.BytesIO(), "JPEG", quality=quality, optimize=True)
    return _data_uri("jpeg", content)


def chart(plot: Callable[..., object], *args: Any, size: tuple[float, float] = (4.4, 3.8)) -> str:
    """Draw one of the `plots` functions, without pyplot's global state."""
    from matplotlib.figure import Figure

    figure = Figure(size, dpi=150, layout="constrained")
    plot(*args, ax=figure.subplots())
    figure.savefig(content := io.BytesIO(), format="png", metadata={"Software": None})
    return _data_uri("png", content)


def _bars(counts: Floats, peak: float) -> str:
    """An SVG path of a histogram, one unit a bin and 50 high."""
    heights = (50 - 50 * counts / max(peak, 1)).round().astype(int)
    steps = np.flatnonzero(np.diff(heights, prepend=50))
    return "M0 50" + "".join(f"H{i}V{heights[i]}" for i in steps) + f"H{len(counts)}V50z"


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dermoscopy.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"NOTICE": NOTICE, "VERSION": VERSION, "colors": pictures}
    environment.filters |= {
        "photo": photo,
        "bars": _bars,
    }
    return environment


def stream(template: str, **values: Any) -> Iterator[str]:
    defaults = {"fragment": False, "synthetic": False}
    return _environment().get_template(template).generate(defaults | values)


def render(template: str, **values: Any) -> str:
    return "".join(stream(template, **values))
