"""segment, features and predict: a result for each image."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from dermoscopy._about import NOTICE
from dermoscopy.cli import common

if TYPE_CHECKING:
    from dermoscopy.batch.run import Run
    from dermoscopy.datasets import Dataset


def _finish(run: "Run", output: Path | None) -> None:
    if run.resumed:
        common.say(f"Reused {run.resumed} results of an interrupted run.")
    if output:
        done = run.data.without(run.failures)
        common.say(
            f"Wrote {output}: {len(done)} images, {done.automatic_masks} without a given mask."
        )
    common.finish(run.failures)


@click.command()
@common.output_option("The folder for the masks.")
@common.with_data
def segment(data: "Dataset", output: Path, jobs: int) -> None:
    """Find each lesion, and write <id>_segmentation.png.

    Where DATA has masks of its own, Jaccard and Dice against them are printed.
    """
    from dermoscopy.batch.run import Run

    run = Run(data, jobs)
    overlaps = run.segment(output)
    if len(overlaps):
        jaccard, dice = overlaps.mean(axis=0)
        click.echo(f"Mean Jaccard {jaccard:.4f}, Dice {dice:.4f}, on {len(overlaps)} given masks")
    _finish(run, output)


@click.command()
@common.output_option("The CSV file.")
@common.method_option
@common.model_option
@common.automatic_option
@common.with_data
def features(
    data: "Dataset", output: Path, method: str | None, model: Path | None, jobs: int
) -> None:
    """Write each lesion's features.

    These are the named features, or with --method paper the paper's 26. Those depend on
    colour maps: the ones in --model, or else the bundled model's.
    """
    from dermoscopy.batch.jobs import ModelFile
    from dermoscopy.batch.outputs import protect
    from dermoscopy.batch.run import Run

    protect([output], data, model)
    file = ModelFile.at(model) if model or method == "paper" else None
    paper = file is not None and (method or file.load().method) == "paper"
    if file and paper and file.load().maps_ is None:
        raise ValueError(f"{model}: this model has no colour maps")
    run = Run(data, jobs)
    run.features(file if paper else None, output)
    _finish(run, output)


@click.command()
@common.output_option("The CSV file. [default: a table on the terminal]", required=False)
@common.model_option
@common.threshold_options
@common.automatic_option
@common.with_data
def predict(
    data: "Dataset", output: Path | None, model: Path | None, jobs: int, **settings: float | None
) -> None:
    """Score each lesion, with the bundled model or with --model.

    \b
    dermoscopy predict photo.jpg
    dermoscopy predict photos/ --prevalence 0.03 -o scores.csv
    """
    from dermoscopy.batch.jobs import ModelFile
    from dermoscopy.batch.run import Run

    run, file = Run(data, jobs), ModelFile.at(model, **settings)
    rows = run.predict(file, output)
    common.print_table([f"{x:.3f}" if isinstance(x, float) else x for x in row] for row in rows)
    click.echo(f"Threshold {file.load().cutoff:.3f}. {NOTICE}", err=output is not None)
    _finish(run, output)
