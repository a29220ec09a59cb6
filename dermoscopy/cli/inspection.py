"""check and report: looking at a data set, at lesions, or at a model."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dermoscopy.cli import common

if TYPE_CHECKING:
    from dermoscopy.datasets import Dataset


@click.command(short_help="List what was found in DATA, and every problem.")
@common.automatic_option
@common.with_data
def check(data: "Dataset", jobs: int) -> None:
    """Read every image, and report what was paired and each problem with its remedy."""
    from dermoscopy.evaluation.measuring import CLASS_NAMES
    from dermoscopy.reading.diagnoses import NO_DIAGNOSIS

    masks = len(data) - data.automatic_masks
    lines = [f"Table {Path(path).name}: {layout}" for path, layout in data.tables.items()]
    lines.append(f"{len(data)} images in {len(set(data.groups))} groups, {masks} with a mask")
    counts = Counter(zip(data.diagnoses, data.target.tolist(), strict=True))
    rows = [(n, name or "(none)", CLASS_NAMES[side]) for (name, side), n in counts.most_common()]
    click.echo("\n".join([*map(common.printable, lines), ""]))
    common.print_table([("images", "diagnosis", "counts as"), *rows])

    problems = [f"{name}: {reason}" for name, reason in data.unreadable(n_jobs=jobs).items()]
    if any(data.diagnoses) or set(data.unlabelled.values()) - {NO_DIAGNOSIS}:
        problems += [f"{name}: {reason}" for name, reason in data.unlabelled.items()]
    problems += [f"{path}: unpaired; name it like its image or row" for path in data.unpaired]
    targets = dict(zip((lesion.id for lesion in data.lesions), data.target.tolist(), strict=True))
    for ids in data.duplicates:
        click.echo(common.printable(f"Duplicates, kept in one group: {', '.join(ids)}"))
        if {0, 1} <= {targets.get(name) for name in ids}:
            problems.append(f"{', '.join(ids)}: one image with two diagnoses; correct one")
    click.echo(f"\n{len(problems)} problems" if problems else "\nNo problems")
    for problem in problems:
        click.echo(f"  {common.printable(problem)}")
    raise click.exceptions.Exit(1 if problems else 0)


@click.command(short_help="Explain lesions or a model in an HTML page.")
@common.output_option("The HTML file.")
@common.model_option
@common.threshold_options
@common.automatic_option
@common.with_data
def report(
    data: "Dataset | None", output: Path, model: Path | None, jobs: int, **settings: float | None
) -> None:
    """Show why each lesion got its score, or without DATA what the model has learned."""
    from dermoscopy._atomic import write_text
    from dermoscopy.batch.jobs import ModelFile
    from dermoscopy.batch.outputs import protect
    from dermoscopy.batch.pages import model_page
    from dermoscopy.batch.results import write_gallery
    from dermoscopy.reports.explanation import explain

    protect([output], data, model)
    file, failures = ModelFile.at(model, **settings), {}
    if data is None:
        write_text(output, model_page(file.load()))
    elif len(data) == 1:
        write_text(output, explain(data.lesions[0], file.load()).to_html())
    else:
        failures = write_gallery(file, data, output, jobs)
    common.say(f"Wrote {output}")
    common.finish(failures)
