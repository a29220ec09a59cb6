"""demo: the whole job on generated lesions."""

from pathlib import Path

import click

from dermoscopy._about import NOTICE
from dermoscopy.cli import common


@click.command()
@click.option("-o", "--output", type=common.PATH, default="dermoscopy-demo", help="The folder.")
@common.seed_option
def demo(output: Path, seed: int) -> None:
    """Train, test and report on synthetic lesions."""
    from sklearn.metrics import roc_auc_score

    import dermoscopy as ds
    from dermoscopy.batch.jobs import ModelFile
    from dermoscopy.batch.results import write_gallery

    data = ds.make_lesions(120, shape=(240, 320), random_state=seed)
    train, test = data.subset(range(90)), data.subset(range(90, len(data)))
    click.echo(f"Training on {len(train)} synthetic lesions and testing on {len(test)} more.")
    for model in (ds.BasisFunctionClassifier(), ds.MelanomaClassifier()):
        model.set_params(random_state=seed, n_jobs=-1).fit(train.lesions, train.target)
        auc = roc_auc_score(test.target, model.melanoma_score(test.lesions))
        click.echo(f"  {type(model).__name__}: AUC {auc:.2f}")
    click.echo(f"Synthetic lesions say nothing about accuracy on real skin. {NOTICE}")
    ds.save_model(model, output / "synthetic.model")
    report = output / "synthetic-report.html"
    write_gallery(ModelFile.at(output / "synthetic.model"), test, report, -1, synthetic=True)
    click.echo(f"Report: {report.absolute()}")
