"""What the network is taught: diagnoses, the lesion's mask, structures, and a picture's faults."""

import torch
from torch import Tensor
from torch.nn import functional

from training.network.model import CELLS, Network, Outputs
from training.network.sampling import Batch

WEIGHTS = {
    "melanoma": 0.7, "diagnoses": 0.8, "mask": 0.2, "structures": 0.7, "outlines": 4.0,
    "faults": 1.5, "tokens": 1.0, "embedding": 1.0,
}  # fmt: skip
#: How much more a marked cell counts than an unmarked one, for each of the `STRUCTURES`.
MARKED_WEIGHTS = (1.0, 5.0, 8.0, 5.0, 5.0)
#: The share of patches that a training step sees, which saves time and regularises.
KEPT_PATCHES = 0.78
_IMPOSSIBLE = -1e4


def random_patches(favoured: Tensor) -> Tensor:
    """Some patches of each picture. One that is `favoured` by 1 comes before all that have 0."""
    order = (favoured + torch.rand(favoured.shape, device=favoured.device)).argsort(
        1, descending=True
    )
    return order[:, : round(KEPT_PATCHES * order.shape[1])].contiguous()


def _known_entropy(logits: Tensor, targets: Tensor, positive: Tensor | None = None) -> Tensor:
    """Binary cross-entropy, to which NaN targets add nothing."""
    each = functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), reduction="none", pos_weight=positive
    )
    return (each * ~targets.isnan()).mean()


def melanoma_log_odds(logits: Tensor) -> Tensor:
    """From the logits of the seven diagnoses, of which melanoma is the first."""
    return logits[:, 0] - logits[:, 1:].logsumexp(1)


def fault_loss(net: Network, outputs: Outputs, batch: Batch) -> Tensor:
    """How badly the network tells what is wrong with the pictures."""
    return _known_entropy(net.heads["faults"](outputs.overview.float()), batch.faults)


def labelled_losses(net: Network, batch: Batch) -> dict[str, Tensor]:
    """Each term of the loss against the batch's labels, before its weight."""
    kept = random_patches(batch.pixels.new_zeros(batch.masks.shape[:2]))
    outputs = net.mixed_precision(batch.pixels, kept)
    embedding, labelled = outputs.embedding.float(), batch.allowed.any(1)
    logits = net.heads["diagnoses"](embedding) + batch.offsets
    allowed = logits.log_softmax(1).where(batch.allowed, _IMPOSSIBLE).logsumexp(1)
    certain = labelled & ~(batch.allowed[:, 0] & batch.allowed[:, 1:].any(1))
    melanoma = batch.allowed[:, 0].float().where(certain, torch.nan)
    marked = logits.new_tensor(MARKED_WEIGHTS).repeat_interleave(CELLS**2)
    masks, outlines = (x.take_along_dim(kept[..., None], 1) for x in (batch.masks, batch.outlines))
    return {
        "melanoma": _known_entropy(melanoma_log_odds(logits), melanoma),
        "diagnoses": -(allowed * labelled).mean(),
        "mask": _known_entropy(outputs.mask, masks),
        "structures": _known_entropy(net.heads["structures"](embedding), batch.structures),
        "outlines": _known_entropy(outputs.outlines, outlines, marked),
        "faults": fault_loss(net, outputs, batch),
    }
