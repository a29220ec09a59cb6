"""The first blocks of a DINOv2, with linear heads on its patch tokens."""

import functools
from typing import NamedTuple

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from timm.models.vision_transformer import Block
from torch import Tensor, nn
from torch.nn import functional

from training.network.examples import DIAGNOSES, FAULTS, STRUCTURES
from training.precision import HAS_BFLOAT16

#: By width: the pretrained weights' name and revision.
PRETRAINED = {
    384: ("timm/vit_small_patch14_dinov2.lvd142m", "4610ca143709d58a633b6397a74412c2c3842454"),
    1024: ("timm/vit_large_patch14_dinov2.lvd142m", "4741e1cafbf45415e77074bb0cb42dba76c8684a"),
}
PATCH, HEAD_WIDTH = 14, 64
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
#: Each token predicts the maps of its patch in this many cells a side.
CELLS = 4
#: The weight of a patch without lesion in the embedding, where one full of lesion has 1.
SKIN_WEIGHT = 0.03
LayerNorm = functools.partial(nn.LayerNorm, eps=1e-6)


class Shape(NamedTuple):
    """A width that `PRETRAINED` lacks starts from random weights."""

    blocks: int = 10
    side: int = 140
    width: int = 384


class Outputs(NamedTuple):
    """For each picture of a batch. The maps are logits, by patch and then by cell."""

    embedding: Tensor
    #: The plain mean of the tokens, from which a picture's faults are told.
    overview: Tensor
    tokens: Tensor
    mask: Tensor
    outlines: Tensor


class Network(nn.Module):
    """Bytes of shape (batch, side, side, 3) in; an embedding pooled over the lesion out."""

    def __init__(self, shape: Shape, frozen: int = 0, skip_rate: float = 0) -> None:
        super().__init__()
        self.shape, self.grid, width = shape, shape.side // PATCH, shape.width
        self.patches = nn.Linear(PATCH * PATCH * 3, width).requires_grad_(False)
        self.register_buffer("positions", torch.zeros(self.grid**2, width))
        self.register_buffer("class_token", torch.zeros(1, 1, width))
        self.blocks = nn.Sequential(*(
            Block(
                width, width // HEAD_WIDTH, qkv_bias=True, init_values=1.0, norm_layer=LayerNorm,
                drop_path=skip_rate * (n >= frozen),
            )
            for n in range(shape.blocks)
        ))  # fmt: skip
        for block in self.blocks:  # unfused is a quarter faster on a processor, at so few tokens
            block.attn.fused_attn = torch.cuda.is_available()
        self.blocks[:frozen].requires_grad_(False)
        self.norm = LayerNorm(width)
        sizes = {
            "mask": CELLS**2,
            "outlines": len(STRUCTURES) * CELLS**2,
            "diagnoses": len(DIAGNOSES),
            "structures": len(STRUCTURES),
            "faults": len(FAULTS),
        }
        self.heads = nn.ModuleDict({name: nn.Linear(width, n) for name, n in sizes.items()})
        for parameter in self.heads.parameters():
            nn.init.zeros_(parameter)
        self.load_state_dict(self.pretrained(), strict=False)

    def pretrained(self) -> dict[str, Tensor]:
        """DINOv2's weights under this module's names, for pixels from -1 to 1."""
        if self.shape.width not in PRETRAINED:
            return {}
        name, revision = PRETRAINED[self.shape.width]
        stored = load_file(hf_hub_download(name, "model.safetensors", revision=revision))
        filters = stored["patch_embed.proj.weight"].permute(0, 2, 3, 1)
        filters = filters / torch.tensor(IMAGENET_DEVIATION)
        offset = (filters * (0.5 - torch.tensor(IMAGENET_MEAN))).sum((1, 2, 3))
        positions = stored["pos_embed"][0]
        square = positions[1:].T.unflatten(1, (round(len(positions) ** 0.5), -1))[None]
        square = functional.interpolate(square, self.grid, mode="bicubic")
        return {
            "patches.weight": filters.flatten(1) / 2,
            "patches.bias": stored["patch_embed.proj.bias"] + offset,
            "positions": square[0].flatten(1).T,
            "class_token": stored["cls_token"] + positions[0],
        } | {f"blocks.{name}": stored[f"blocks.{name}"] for name in self.blocks.state_dict()}

    def tokens(self, pixels: Tensor, kept: Tensor) -> Tensor:
        """The tokens of each picture's `kept` patches."""
        patches = pixels.reshape(-1, self.grid, PATCH, self.grid, PATCH * 3).transpose(2, 3)
        firsts = torch.arange(len(pixels), device=pixels.device)[:, None] * self.grid**2
        patches = patches.reshape(-1, PATCH * PATCH * 3)[firsts + kept]
        tokens = self.patches(patches.float() / 127.5 - 1) + self.positions[kept]
        tokens = torch.cat([self.class_token.expand(len(tokens), -1, -1), tokens], 1)
        return self.norm(self.blocks(tokens)[:, 1:])

    def forward(self, pixels: Tensor, kept: Tensor) -> Outputs:
        tokens = self.tokens(pixels, kept)
        mask = self.heads["mask"](tokens).float()
        weights = mask.detach().sigmoid().mean(2, keepdim=True) + SKIN_WEIGHT
        embedding = (tokens * weights).sum(1) / weights.sum(1)
        outlines = self.heads["outlines"](tokens).float()
        return Outputs(embedding, tokens.mean(1), tokens, mask, outlines)

    def mixed_precision(self, pixels: Tensor, kept: Tensor | None = None) -> Outputs:
        """The outputs of all patches unless some are `kept`, in bfloat16 where that is faster."""
        if kept is None:
            kept = torch.arange(self.grid**2, device=pixels.device).expand(len(pixels), -1)
        with torch.autocast(
            pixels.device.type, torch.bfloat16, enabled=pixels.is_cuda or HAS_BFLOAT16
        ):
            return self(pixels, kept)
