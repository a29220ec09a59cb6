"""Rewrite the tables of features.md from the definitions in the code."""

import itertools
from pathlib import Path

import dermoscopy as ds


def tables() -> str:
    lines = []
    features = ds.LesionFeatureExtractor().definitions()
    for category, members in itertools.groupby(features, lambda feature: feature.category):
        lines += ["", f"## {category.capitalize()}", "", "| Name | Meaning | Formula |"]
        lines.append("| --- | --- | --- |")
        for name, _, formula, meaning in members:
            lines.append(f"| `{name}` | {meaning} | " + formula.replace("|", r"\|") + " |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    page = Path(__file__).with_name("features.md")
    introduction = page.read_text("utf-8").split("\n## Asymmetry")[0]
    page.write_text(introduction + tables(), "utf-8")
