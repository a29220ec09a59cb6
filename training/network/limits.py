"""The network's picture check, refitted on its mean token once the network is fixed."""

from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from dermoscopy.methods.logistic import fit_logistic
from dermoscopy.network.inputs import InputRule, Inputs
from training import distractors
from training.drawings import drawings
from training.network import spoiling
from training.network.examples import FAULTS, HELD_OUT, TRAINING, Example
from training.network.figures import package_inputs, pooled_tokens
from training.network.model import Network
from training.network.views import CANVAS, decode, plain_view, recoloured

#: The reason that the package gives for each of the `FAULTS`.
REASONS = {"photograph": "not_dermoscopy", "other_picture": "not_dermoscopy"}
#: Each limit lets at least this share of the held-out dermoscopy images through.
PASSED = 0.9985
#: No picture is refused at lower odds of a fault, since faults are rarer in use than in the refit.
LEAST_ODDS = 3.0
#: How firmly the refit keeps the trained weights.
PRECISION = 3.0
#: A close-up shows between these shares of a photograph's sides.
CLOSE_UP = 0.3, 0.6


def _spoiled(
    spoil: Callable[[Generator, np.ndarray], spoiling.Spoiled],
    rng: Generator,
    examples: Iterable[Example],
    rule: InputRule,
) -> Iterator[Inputs]:
    """Each example spoiled beyond use."""
    for example in examples:
        clean, useless = plain_view(example, CANVAS), 0.0
        while useless != 1:
            pixels, useless = spoil(rng, clean)
        pixels = cv2.resize(pixels, (rule.side,) * 2, interpolation=cv2.INTER_AREA)
        yield package_inputs(example, rule)._replace(pixels=pixels)


def _close_up(rng: Generator, photograph: Example) -> np.ndarray:
    """As another atlas might have framed and lit it."""
    height, width, _ = (whole := decode(photograph.jpeg)).shape
    top, left = (np.array([height, width]) * (1 - rng.uniform(*CLOSE_UP)) / 2).astype(int)
    part = cv2.resize(whole[top:-top, left:-left], (width, height), interpolation=cv2.INTER_CUBIC)
    return recoloured(rng, part).clip(0, 255).astype(np.uint8)


def fit_rejections(net: Network, corpus: list[Example], rule: InputRule, count: int) -> nn.Linear:
    """A logit for each of the `FAULTS`, positive where a picture is refused.

    Training saw random views. This sees `count` pictures of each kind as the package cuts them,
    and teaches it that people's drawings are no fault. As many sound pictures come from every
    source, since some have small lesions under a dry lens, which look like photographs.
    """
    rng = np.random.default_rng(0)

    trained_on = [example for example in corpus if example.split == TRAINING]

    def some(fault: str = "", source: str = "") -> list[Example]:
        chosen = [e for e in trained_on if e.fault == fault and source in ("", e.source)]
        return [chosen[n] for n in rng.permutation(len(chosen))[:count]]

    def overviews(*sources: Iterable[Example | np.ndarray | Inputs]) -> Tensor:
        views = (
            x if isinstance(x, Inputs) else package_inputs(x, rule) for s in sources for x in s
        )
        return pooled_tokens(net, views).overview

    photographs = some("photograph")

    def unscoped(rng: Generator, pixels: np.ndarray) -> spoiling.Spoiled:
        surface = plain_view(photographs[rng.integers(len(photographs))], len(pixels))
        return spoiling.without_dermatoscope(rng, pixels, surface), 1

    def spoiled(spoil: Callable[..., spoiling.Spoiled], step: int = 1) -> Iterator[Inputs]:
        return _spoiled(spoil, rng, some()[::step], rule)

    blanks = (np.asarray(distractors.blank(rng, (rule.side,) * 2)) for _ in range(count // 2))
    close_ups = (_close_up(rng, photograph) for photograph in photographs)
    sound = (some(source=name) for name in sorted({e.source for e in trained_on if e.diagnoses}))
    passing = overviews(*sound, drawings(rng, CANVAS, count))
    refused = {
        "photograph": overviews(photographs, close_ups, spoiled(unscoped, 2)),
        "other_picture": overviews(some("other_picture"), blanks),
        "swapped_channels": overviews(spoiled(lambda _, x: (x[..., ::-1].copy(), 1), 3)),
        "blurred": overviews(spoiled(spoiling.blurred)),
        "obscured": overviews(spoiled(spoiling.hairy), spoiled(spoiling.covered, 2)),
        "no_lesion": overviews(some("no_lesion")),
    }
    trained, layer = net.heads["faults"], nn.Linear(net.shape.width, len(FAULTS))
    for row, fault in enumerate(FAULTS):
        table = torch.cat([passing, refused[fault]]).double().numpy()
        design, faulty = (
            np.column_stack([table, np.ones(len(table))]),
            np.arange(len(table)) >= len(passing),
        )
        prior = np.append(trained.weight[row], trained.bias[row])
        found = fit_logistic(
            design, faulty, np.ones(len(table)), prior, np.full(len(prior), PRECISION)
        )
        layer.weight[row], layer.bias[row] = torch.tensor(found[:-1]), found[-1]
    held_out = layer(overviews(e for e in corpus if e.split == HELD_OUT and e.diagnoses))
    layer.bias -= held_out.quantile(PASSED, dim=0).clamp(min=np.log(LEAST_ODDS))
    return layer
