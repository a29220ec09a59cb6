"""Distillation: a small network learns what a large one makes of the same views."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.network.losses import fault_loss, melanoma_log_odds, random_patches
from training.network.model import CELLS, Network
from training.network.sampling import Batch

#: Logits are divided by this, so that the order of the unlikely diagnoses counts too.
TEMPERATURE = 2.0
#: The lesion's patches are hidden less often than the skin's, as in the package.
LESION_FAVOUR = 0.6
#: This share of the views is blended with another. The teacher has not learned those by heart.
BLENDED_SHARE = 0.35


def _blended(batch: Batch) -> Batch:
    """The batch with its first views laid over its last ones, which makes new lesions."""
    count = round(BLENDED_SHARE * len(batch.pixels))
    pixels, faults = batch.pixels.float(), batch.faults.clone()
    shares = torch.rand(count, 1, 1, 1, device=pixels.device) / 2
    pixels[:count].lerp_(pixels[-count:], shares)
    faults[:count] = torch.nan
    return batch._replace(pixels=pixels, faults=faults)


def _downscaled(planes: Tensor, side: int) -> Tensor:
    """Square planes of shape (batch, depth, rows, columns), averaged down to this side."""
    return functional.interpolate(planes.float(), side, mode="bilinear", antialias=True)


def _regridded(values: Tensor, old: int, new: int, cells: int = 1) -> Tensor:
    """Values by patch and then by cell, moved from one grid of patches to a coarser one."""
    planes = functional.pixel_shuffle(values.mT.unflatten(2, (old, old)), cells)
    return functional.pixel_unshuffle(_downscaled(planes, new * cells), cells).flatten(2).mT


def _standardised(values: Tensor) -> Tensor:
    """Each channel with a mean of 0 and a variance of 1 over the batch."""
    rows = values.float().flatten(0, -2)
    return (values - rows.mean(0)) / (rows.std(0) + 1e-4)


class Lessons(nn.Module):
    """The losses of a student against its teacher. Views come at the teacher's size.

    The student must also predict the teacher's tokens and embedding, through linear layers that
    are thrown away. That keeps more in its embedding than the heads use, for users' own classes.
    """

    def __init__(self, teacher: Network, student_width: int) -> None:
        super().__init__()
        self.tokens, self.embedding = (
            nn.Linear(student_width, teacher.shape.width) for _ in range(2)
        )
        self.teacher = [teacher.eval().requires_grad_(False)]  # a list keeps it out of checkpoints

    def forward(self, net: Network, batch: Batch) -> dict[str, Tensor]:
        [teacher], entropy = self.teacher, functional.binary_cross_entropy_with_logits
        batch = _blended(batch)
        taught = teacher.mixed_precision(batch.pixels)
        lesion = _regridded(taught.mask.sigmoid(), teacher.grid, net.grid, CELLS)
        kept = random_patches(LESION_FAVOUR * lesion.mean(2))
        pixels = _downscaled(batch.pixels.permute(0, 3, 1, 2), net.shape.side)
        outputs = net.mixed_precision(pixels.permute(0, 2, 3, 1), kept)
        mask, outlines, tokens = (
            values.take_along_dim(kept[..., None], 1)
            for values in (
                lesion,
                _regridded(taught.outlines.sigmoid(), teacher.grid, net.grid, CELLS),
                _regridded(taught.tokens, teacher.grid, net.grid),
            )
        )
        embedding, wanted_embedding = outputs.embedding.float(), taught.embedding.float()
        logits = net.heads["diagnoses"](embedding)
        wanted = teacher.heads["diagnoses"](wanted_embedding)
        odds, wanted_odds = (melanoma_log_odds(x) / TEMPERATURE for x in (logits, wanted))
        melanoma = entropy(odds, wanted_odds.sigmoid(), reduction="none")
        diagnoses = functional.cross_entropy(
            logits / TEMPERATURE, (wanted / TEMPERATURE).softmax(1), reduction="none"
        )
        weights = TEMPERATURE**2 * batch.allowed.any(1)
        structures = teacher.heads["structures"](wanted_embedding).sigmoid()
        return {
            "melanoma": (melanoma * weights).mean(),
            "diagnoses": (diagnoses * weights).mean(),
            "mask": entropy(outputs.mask, mask),
            "structures": entropy(net.heads["structures"](embedding), structures),
            "outlines": entropy(outputs.outlines, outlines),
            "faults": fault_loss(net, outputs, batch),
            "tokens": functional.huber_loss(
                self.tokens(outputs.tokens.float()), _standardised(tokens)
            ),
            "embedding": functional.huber_loss(
                self.embedding(embedding), _standardised(wanted_embedding)
            ),
        }
