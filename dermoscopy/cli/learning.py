"""train, evaluate and reproduce: the commands that need diagnoses."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dermoscopy._about import NOTICE
from dermoscopy.cli import common

if TYPE_CHECKING:
    from dermoscopy.datasets import Dataset
    from dermoscopy.models.base import LesionClassifier

_model_options = common.options(
    common.method_option,
    common.threshold_options,
    click.option("--features", help="The paper's feature set. [default: D+R+gamma]"),
    click.option("--boundary-percent", type=float, help="The paper's region. [default: 50]"),
    click.option("--alpha", type=float, help="The paper's alpha cut. [default: 0.1]"),
    common.seed_option,
    common.automatic_option,
)


def _new_model(method: str | None, seed: int, settings: dict[str, Any]) -> "LesionClassifier":
    from dermoscopy import BasisFunctionClassifier, MelanomaClassifier

    model = (BasisFunctionClassifier if method == "paper" else MelanomaClassifier)(
        random_state=seed
    )
    given = {name: value for name, value in settings.items() if value is not None}
    for name in given.keys() - model.get_params().keys():
        option = name.replace("_", "-")
        raise click.UsageError(f"--{option} does not apply to --method {model.method}")
    model.set_params(**given)
    return model


@click.command()
@common.output_option("The model file.")
@_model_options
@common.with_data
def train(
    data: "Dataset", output: Path, method: str | None, seed: int, jobs: int, **settings: Any
) -> None:
    """Fit a model to labelled lesions, and save it."""
    from dermoscopy.batch.outputs import protect
    from dermoscopy.evaluation.measuring import measure
    from dermoscopy.models.storage import save_model

    protect([output], data)
    model = _new_model(method, seed, settings)
    measured = measure(model.reader("train"), data, jobs)
    save_model(model.fit(measured.results, measured.data.target, measured.data.groups), output)
    others, melanomas = model.class_counts_
    common.say(
        f"Wrote {output}: trained on {melanomas} melanomas and {others} other lesions; "
        f"{measured.data.automatic_masks} masks were automatic."
    )
    common.finish(measured.left_out, measured.left_out_by_class)


@click.command(short_help="Cross-validate, or test a model on other data.")
@common.output_option("The folder for metrics.json, predictions.csv and report.html.")
@click.option("--model", type=common.PATH, help="Test this model file, or 'bundled', instead.")
@click.option("--folds", type=click.IntRange(2, 100), default=5, help="[default: 5]")
@click.option("--by", multiple=True, metavar="COLUMN", help="Break the figures down by this.")
@click.option("--compare", type=common.PATH, help="Another model's table of id and score.")
@_model_options
@common.with_data
def evaluate(
    data: "Dataset",
    output: Path,
    model: Path | None,
    folds: int,
    by: tuple[str, ...],
    compare: Path | None,
    method: str | None,
    seed: int,
    jobs: int,
    **settings: Any,
) -> None:
    """Cross-validate with folds grouped by lesion, or test a model on other data."""
    from dermoscopy.batch.jobs import ModelFile
    from dermoscopy.batch.outputs import protect
    from dermoscopy.batch.results import EVALUATION_FILES, write_evaluation
    from dermoscopy.batch.scores import read_scores
    from dermoscopy.evaluation import scoring

    protect([output / name for name in EVALUATION_FILES], data, model, compare)
    chosen = _new_model(None if model else method, seed, settings)
    if model:
        bundled = str(model) == "bundled" and not model.exists()
        chosen = ModelFile.at(None if bundled else model, **settings).load()
        if method not in (None, chosen.method):
            raise click.UsageError(f"{model} is a model of --method {chosen.method}")
    theirs = read_scores(compare, data) if compare else None
    result = scoring.evaluate(
        data, chosen, folds=folds, by=by, compare=theirs, random_state=seed, n_jobs=jobs
    )
    write_evaluation(result, data, output)
    _print_metrics(result.metrics)
    common.say(f"Wrote {output / 'report.html'}")
    if seen := result.metrics["seen_in_training"]:
        common.say(f"Left out {seen} images of lesions that the model was trained on.")
    failed = {name: why for name, why in result.data.excluded.items() if why != scoring.SEEN}
    common.finish(failed, result.metrics["not_scored_by_class"])


def _print_metrics(metrics: dict[str, Any]) -> None:
    def row(label: str, figures: dict[str, Any], name: str) -> list[str]:
        return [label, f"{figures[name]:.3f}", "({:.3f} to {:.3f})".format(*figures[f"{name}_ci"])]

    rows = [row(name, metrics, name) for name in metrics if f"{name}_ci" in metrics]
    rows += [row(f"auc, {name} alone", part, "auc") for name, part in metrics["baselines"].items()]
    if part := metrics.get("comparison"):
        rows += [row(f"auc of the compared scores ({part['images']} images)", part, "auc")]
        rows += [row("lead over them", part, "auc_difference")]
    for column, strata in metrics["by"].items():
        for value, part in strata.items():
            name = next(name for name in ("auc", "sensitivity", "specificity") if name in part)
            rows.append(row(f"{name}, {column}={value} ({part['images']} images)", part, name))
    click.echo("{images} images, {melanomas} melanomas, {not_scored} not scored".format(**metrics))
    common.print_table(rows)
    click.echo(NOTICE)


@click.command(short_help="Compute the paper's Tables 1 to 4 on DATA.")
@common.output_option("The folder for tables.csv and report.html.")
@click.option("--trials", type=click.IntRange(2, 1000), default=10, help="[default: 10]")
@common.seed_option
@common.automatic_option
@common.with_data
def reproduce(data: "Dataset", output: Path, trials: int, seed: int, jobs: int) -> None:
    """Run the paper's protocol, and print its Tables 1 to 4 beside the published figures."""
    from dermoscopy.batch.outputs import protect
    from dermoscopy.batch.results import REPRODUCTION_FILES, write_reproduction
    from dermoscopy.evaluation import protocol
    from dermoscopy.evaluation.published import PERCENTS

    protect([output / name for name in REPRODUCTION_FILES], data)
    result = protocol.reproduce(data, trials=trials, random_state=seed, n_jobs=jobs)
    write_reproduction(result, output)
    for table, results in itertools.groupby(result.results, lambda r: r.table):
        click.echo(f"Table {table}: tp% / tn% [the paper's]")
        rows: list[list[object]] = [["features", "alpha", *(f"{p}% region" for p in PERCENTS)]]
        for labels, cells in itertools.groupby(results, lambda r: (r.features, r.alpha)):
            form = "{tp:.1f} / {tn:.1f} [{paper_tp:.2f} / {paper_tn:.2f}]"
            rows.append([*labels, *(form.format(**cell._asdict()) for cell in cells)])
        common.print_table(rows)
        click.echo()
    click.echo(NOTICE)
    common.say(f"Wrote {output / 'report.html'}")
    common.finish(result.data.excluded, result.left_out_by_class)
