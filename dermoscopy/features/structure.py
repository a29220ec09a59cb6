"""Structure: network, dots, globules and their order."""

import numpy as np
from numpy.typing import ArrayLike

from dermoscopy.features.family import (
    FIRST_OF_PAIR,
    PAIRS,
    SCALES,
    SECOND_OF_PAIR,
    Category,
)
from dermoscopy.features.survey import Survey

STRUCTURE = Category("structure")
PLACES = {"lesion": "the lesion", "skin": "the nearby skin"}
#: At the fine scale, colour detail and local patterns tell more of JPEG than of the lesion.
WIDER_SCALES = {name: SCALES[name] for name in ("medium", "coarse")}
TINTS = {"redness": "red", "blueness": "blue"}
#: By how many of a pixel's 8 neighbours, in one arc, are darker than it.
PATTERNS = {
    "dots": "dark dots",
    "line_ends": "ends of dark lines",
    "dark_corners": "narrow dark corners",
    "dark_curves": "rounded dark edges",
    "edges": "straight edges",
    "light_curves": "rounded light edges",
    "light_corners": "narrow light corners",
    "gaps": "ends of light lines",
    "holes": "light holes, as in a network",
    "mesh": "crossing lines, as in a network",
}
_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_PATTERN_OF_CODE = np.where((np.roll(_BITS, 1, axis=1) != _BITS).sum(1) <= 2, _BITS.sum(1), 9)
_IS_PATTERN = (_PATTERN_OF_CODE[:, None] == np.arange(len(PATTERNS))).astype(np.int64)


@STRUCTURE.family(
    "{0}_detail_{1}",
    PLACES,
    SCALES,
    formula="log mean |{1} detail of darkness|, in the {0}",
    meaning="Strength of {1} texture in {0}",
)
def _detail(s: Survey) -> ArrayLike:
    return np.log(s.detail_strength[..., 0] + 4e-4)


@STRUCTURE.family(
    "{0}_{2}_detail_{1}",
    PLACES,
    WIDER_SCALES,
    TINTS,
    formula="log mean |{1} detail of {2}|, in the {0}",
    meaning="{1} {2} mottling in {0}",
)
def _color_detail(s: Survey) -> ArrayLike:
    return np.log(s.detail_strength[:, 1:, 1:] + 4e-4)


@STRUCTURE.family(
    "{1}_agreement_{0}",
    SCALES,
    PAIRS,
    formula="correlation of the {0} detail of the pair {1}",
    meaning="How closely {1} go together in {0} detail",
)
def _agreement(s: Survey) -> ArrayLike:
    squares = s.detail[:, 3:6] + 1e-8
    return s.detail[:, 6:9] / np.sqrt(squares[:, FIRST_OF_PAIR] * squares[:, SECOND_OF_PAIR])


@STRUCTURE.family(
    "{0}_spots_{2}_{1}",
    {"dark": "dark", "light": "light"},
    SCALES,
    TINTS,
    formula="regression slope of {1} detail in {2} on its size in darkness, where that is {0}",
    meaning="How {2} the {1} {0} spots are",
)
def _spot_tints(s: Survey) -> ArrayLike:
    dark = s.detail[:, 9:12]
    light = s.detail[:, [3, 6, 7]] - dark
    return dark[:, 1:] / (dark[:, :1] + 1e-7), -light[:, 1:] / (light[:, :1] + 1e-7)


@STRUCTURE.family(
    "dark_spots_{0}",
    SCALES,
    formula="share of the squared {0} detail of darkness that is positive",
    meaning="How far {0} dark dots and globules outweigh light holes",
)
def _dark_spots(s: Survey) -> ArrayLike:
    return (s.detail[:, 9] + 5e-9) / (s.detail[:, 3] + 1e-8)


@STRUCTURE.family(
    "{1}_{0}",
    WIDER_SCALES,
    PATTERNS,
    formula="sqrt(share of pixels whose {0} local binary pattern is {1})",
    meaning="Frequency of {1} ({0} scale)",
)
def _patterns(s: Survey) -> ArrayLike:
    return np.sqrt(s.patterns @ _IS_PATTERN / s.area)


@STRUCTURE.family(
    "busyness_{0}",
    SCALES,
    formula="log(mean slope of {0} darkness x sqrt(lesion area) / contrast)",
    meaning="How often the pigment rises and falls across the lesion ({0} scale)",
)
def _busyness(s: Survey) -> ArrayLike:
    return np.log((s.slope[:, 0] + 1e-4) * (s.area**0.5 / s.contrast))


@STRUCTURE.family(
    "{1}_order_{0}",
    SCALES,
    {"outward": "darkens toward the border", "concentric": "changes in concentric rings"},
    formula="mean outward slope (outward), or its size (concentric), / mean slope, of {0} darkness",
    meaning="How steadily the pigment {1} ({0} scale)",
)
def _order(s: Survey) -> ArrayLike:
    return s.slope[:, 1:3] / (s.slope[:, :1] + 1e-4)
