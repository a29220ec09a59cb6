"""Running a network without training it, and how well it does on unseen examples."""

import itertools
from collections.abc import Iterable

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor

from dermoscopy import Lesion
from dermoscopy.network.inputs import InputRule, Inputs, network_inputs
from dermoscopy.preprocessing.picture import Picture
from training.network.examples import Example
from training.network.losses import melanoma_log_odds
from training.network.model import Network, Outputs
from training.network.views import decode, plain_view

_BATCH = 64
#: A source with fewer melanomas has no figure of its own.
FEWEST_MELANOMAS = 15


def package_inputs(source: Example | np.ndarray, rule: InputRule) -> Inputs:
    """What the package would give the network of a picture."""
    pixels = decode(source.jpeg) if isinstance(source, Example) else source
    return network_inputs(Picture(Lesion(pixels), pixels, None, crop=True), rule)


@torch.no_grad()
def pooled_tokens(net: Network, views: Iterable[Inputs]) -> Outputs:
    """The outputs for each view, but for the tokens and the maps, whose sizes differ."""
    found = [
        net.mixed_precision(torch.tensor(x.pixels[None]), torch.tensor(x.patches[None]))
        for x in views
    ]
    embedding, overview = (torch.cat([x[part] for x in found]).float() for part in range(2))
    return Outputs(embedding, overview, *[torch.empty(0)] * 3)


@torch.no_grad()
def diagnosis_logits(net: Network, examples: list[Example]) -> Tensor:
    """The logits of the seven diagnoses, from each example's plain view."""
    device, found = net.positions.device, []
    for start in range(0, len(examples), _BATCH):
        views = [plain_view(e, net.shape.side) for e in examples[start : start + _BATCH]]
        outputs = net.mixed_precision(torch.tensor(np.stack(views), device=device))
        found.append(net.heads["diagnoses"](outputs.embedding.float()))
    return torch.cat(found).cpu()


def auc_by_source(net: Network, examples: list[Example]) -> dict[str, float]:
    """The ROC AUC for melanoma within each source, since the sources differ in case mix."""
    found = {}
    for source, members in itertools.groupby(
        sorted(examples, key=lambda e: e.source), key=lambda e: e.source
    ):
        chosen = [example for example in members if example.diagnoses]
        melanoma = [example.melanoma for example in chosen]
        if FEWEST_MELANOMAS <= sum(melanoma) < len(melanoma):
            scores = melanoma_log_odds(diagnosis_logits(net, chosen))
            found[source] = round(float(roc_auc_score(melanoma, scores)), 3)
    return found
