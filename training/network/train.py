"""Fine-tune the network. Run it again with the same arguments to resume from its checkpoint."""

import argparse
import math
import os
import time
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader

from training.network.examples import HELD_OUT, OUTSIDE, TRAINING, Example, read_corpus
from training.network.figures import auc_by_source
from training.network.first_encoder import start_from
from training.network.losses import WEIGHTS, labelled_losses
from training.network.model import Network, Shape
from training.network.sampling import Batch, Sampler
from training.network.soup import averaged
from training.network.teaching import Lessons

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
HEAD_RATE, LAYER_DECAY, WARM_UP_SHARE, LARGEST_GRADIENT = 1.5e-3, 0.95, 0.04, 2
#: A block is skipped at random, at this rate times the number of blocks.
SKIP_RATE_PER_BLOCK = 0.005
STEPS_PER_AVERAGE, STEPS_PER_LINE, REPORTS, SECONDS_PER_CHECKPOINT = 8, 200, 2, 240
#: The running average of the weights remembers about this share of the run.
AVERAGED_SHARE = 0.1
#: These arguments do not change what a run learns.
_INCIDENTAL = ("corpus", "checkpoint", "compile", "workers")


def make_optimizer(net: Network, others: list[nn.Module], rate: float) -> torch.optim.Optimizer:
    layers = nn.ModuleList([net.heads, net.norm, *others])
    groups = [{"params": list(layers.parameters()), "lr": HEAD_RATE}]
    for depth, block in enumerate(reversed(net.blocks)):
        if tuned := [parameter for parameter in block.parameters() if parameter.requires_grad]:
            groups.append({"params": tuned, "lr": rate * LAYER_DECAY**depth})
    return torch.optim.AdamW(groups, weight_decay=0, betas=(0.9, 0.99), fused=True)


def resume(checkpoint: Path, parts: dict[str, Any], arguments: dict[str, Any]) -> None:
    """Load a checkpoint into the `parts` of a run, if it was made with the same arguments."""
    state = torch.load(checkpoint, DEVICE)
    for name, stored in state["arguments"].items():
        if stored != arguments[name]:
            raise SystemExit(
                f"{checkpoint} was made with --{name.replace('_', '-')} {stored}, not "
                f"{arguments[name]}; repeat its arguments, or name another checkpoint"
            )
    for name, part in parts.items():
        part.load_state_dict(state[name])


def train(
    net: Network, used: list[Example], unseen: list[Example], args: argparse.Namespace
) -> None:
    """Train, and report the losses and the figures on the `unseen` examples as it goes."""
    steps = args.samples // args.batch
    memory = 1 - STEPS_PER_AVERAGE / (AVERAGED_SHARE * steps)
    average = AveragedModel(net, multi_avg_fn=get_ema_multi_avg_fn(max(memory, 0))).eval()
    losses, extra, largest = labelled_losses, {}, net
    if args.teachers:
        largest = averaged(args.teachers, args.teacher_share).to(DEVICE)
        extra["lessons"] = losses = Lessons(largest, net.shape.width).to(DEVICE)
    optimizer = make_optimizer(net, list(extra.values()), args.rate)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer,
        lambda n: min(
            (n + 1) / (WARM_UP_SHARE * steps), 0.55 + 0.45 * math.cos(math.pi * n / steps)
        ),
    )
    parts = {"net": net, "average": average, "optimizer": optimizer, "schedule": schedule} | extra
    arguments = {name: value for name, value in vars(args).items() if name not in _INCIDENTAL}
    if args.checkpoint.exists():
        resume(args.checkpoint, parts, arguments)
    for block in {*net.blocks, *largest.blocks}:
        block.compile(disable=not args.compile, dynamic=False)
    remaining = range(schedule.last_epoch + 1, steps + 1)
    batches = DataLoader(
        Sampler(used, largest.shape.side, args.batch, args.seed), batch_size=None,
        sampler=remaining, num_workers=args.workers, pin_memory=DEVICE == "cuda",
    )  # fmt: skip
    recent, start, saved = [], time.monotonic(), time.monotonic()
    for step, batch in zip(remaining, batches, strict=True):
        torch.manual_seed(hash((args.seed, step)))
        terms = losses(net, Batch(*(tensor.to(DEVICE, non_blocking=True) for tensor in batch)))
        sum(WEIGHTS[name] * term for name, term in terms.items()).backward()
        torch.nn.utils.clip_grad_norm_(net.parameters(), LARGEST_GRADIENT, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        recent.append(torch.stack(list(terms.values())).detach())
        if step % STEPS_PER_AVERAGE == 0 or step == steps:
            average.update_parameters(net)
        if step % STEPS_PER_LINE == 0 or step == steps:
            means = zip(terms, torch.stack(recent).mean(0).tolist(), strict=True)
            line = ", ".join(f"{name} {mean:.3f}" for name, mean in means)
            print(f"step {step} of {steps}, {time.monotonic() - start:.0f} s: {line}", flush=True)
            recent.clear()
        if time.monotonic() - saved > SECONDS_PER_CHECKPOINT or step == steps:
            state = {name: part.state_dict() for name, part in parts.items()}
            partial = args.checkpoint.with_suffix(".partial")
            torch.save(state | {"arguments": arguments}, partial)
            partial.replace(args.checkpoint)
            saved = time.monotonic()
        if (steps - step) % math.ceil(steps / REPORTS) == 0:
            print(f"AUC on unseen images: {auc_by_source(average.module, unseen)}", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--samples", type=int, default=64_000)
    parser.add_argument("--batch", type=int, default=32)
    for name, default in Shape._field_defaults.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--frozen", type=int, default=3, help="the first blocks stay as they are")
    parser.add_argument("--rate", type=float, default=3.5e-5)
    parser.add_argument("--start", metavar="GRAPH", help="dermoscopy-1.onnx, in place of DINOv2")
    parser.add_argument("--leave-out", nargs="+", default=[], metavar="SOURCE")
    parser.add_argument(
        "--teachers", nargs="+", default=[], metavar="CHECKPOINT",
        help="learn from the mean of these runs' weights, and not from the labels",
    )  # fmt: skip
    parser.add_argument("--teacher-share", type=float, default=0.85, help="the rest is DINOv2's")
    parser.add_argument(
        "--workers", type=int, default=(os.cpu_count() or 1) - 1, help="processes that draw views"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--compile", action=argparse.BooleanOptionalAction, default=True)
    args = parser.parse_args(arguments)
    corpus = [example for example in read_corpus(args.corpus) if example.split != OUTSIDE]
    if unknown := set(args.leave_out) - {example.source for example in corpus}:
        raise SystemExit(f"the corpus has no source {unknown.pop()!r} to leave out")
    used = [e for e in corpus if e.split == TRAINING and e.source not in args.leave_out]
    torch.manual_seed(args.seed)
    torch.set_float32_matmul_precision("high")
    shape = Shape(args.blocks, args.side, args.width)
    net = Network(shape, args.frozen, SKIP_RATE_PER_BLOCK * args.blocks)
    if args.start:
        start_from(net, Path(args.start))
    unseen = [example for example in corpus if example.split == HELD_OUT]
    train(net.to(DEVICE), used, unseen, args)


if __name__ == "__main__":
    main()
