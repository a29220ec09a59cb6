"""All named features, in column order."""

import numpy as np

from dermoscopy._types import Floats
from dermoscopy.color.histograms import View
from dermoscopy.features.border import BORDER
from dermoscopy.features.colors import COLOR
from dermoscopy.features.shape import ASYMMETRY, SIZE
from dermoscopy.features.structure import STRUCTURE
from dermoscopy.features.survey import Survey
from dermoscopy.features.view import view_of
from dermoscopy.reading.lesion import Lesion

#: Stored models depend on these definitions. Changing one needs a new version and a migration.
FEATURES_VERSION = 1
FAMILIES = [
    family
    for category in (ASYMMETRY, BORDER, COLOR, STRUCTURE, SIZE)
    for family in category.families
]
FEATURES = [feature for family in FAMILIES for feature in family.features()]


def named_features(view: View) -> Floats:
    """Measure one lesion."""
    survey = Survey(view)
    return np.concatenate([family.compute(survey) for family in FAMILIES], axis=None, dtype=float)


def lesion_features(lesion: Lesion) -> Floats:
    """Read and measure one lesion."""
    return named_features(view_of(lesion, *lesion.read()))
