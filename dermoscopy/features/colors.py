"""Colour, relative to the skin."""

import numpy as np
from numpy.typing import ArrayLike

from dermoscopy.features.family import CHANNELS, FIRST_OF_PAIR, PAIRS, SECOND_OF_PAIR, Category
from dermoscopy.features.survey import PERCENTILES, Survey

COLOR = Category("colour")
LEVELS = dict(
    zip(
        [f"p{percent:02}" for percent in PERCENTILES],
        ["The lowest level", "The low end", "The typical level", "The high end", "The peak level"],
        strict=True,
    )
)
ZONES = {
    "centre": "at the centre",
    "middle": "between centre and rim",
    "rim": "at the rim",
    "halo": "just outside the border",
}


@COLOR.family("{0}_{1}", CHANNELS, LEVELS, formula="percentile {1} of {0}", meaning="{1} of {0}")
def _percentiles(s: Survey) -> ArrayLike:
    return s.percentiles


@COLOR.family("{0}_spread", CHANNELS, formula="log sd of {0}", meaning="Variation in {0}")
def _spread(s: Survey) -> ArrayLike:
    return 0.5 * np.log(s.variance)


@COLOR.family(
    "{0}_skew",
    CHANNELS,
    formula="(p02 + p98 - 2 p50) / sd, of {0}",
    meaning="Small areas where {0} is far above the rest",
)
def _skew(s: Survey) -> ArrayLike:
    low, _, typical, _, high = s.percentiles.T
    return (low + high - 2 * typical) / np.sqrt(s.variance)


@COLOR.family(
    "{0}_in_darkest",
    CHANNELS,
    formula="mean {0} of the darkest fifth",
    meaning="{0} in the lesion's darkest part",
)
def _in_darkest(s: Survey) -> ArrayLike:
    return s.darkest[:6] / s.darkest[-1]


@COLOR.family("{1}_{0}", ZONES, CHANNELS, formula="mean {1} in the {0}", meaning="{1} {0}")
def _by_zone(s: Survey) -> ArrayLike:
    return s.zones[:, :6]


@COLOR.family(
    "{1}_spread_{0}",
    ZONES,
    CHANNELS,
    formula="log sd of {1} in the {0}",
    meaning="Variation in {1} {0}",
)
def _spread_by_zone(s: Survey) -> ArrayLike:
    return np.log(np.sqrt(np.maximum(s.zones[:, 6:12] - s.zones[:, :6] ** 2, 0)) + 0.004)


@COLOR.family(
    "{0}_mismatch",
    PAIRS,
    formula="log(1 - squared correlation), of the pair {0}",
    meaning="How independently {0} vary, as with several colours",
)
def _mismatch(s: Survey) -> ArrayLike:
    covariance = s.whole[12:15] - s.whole[FIRST_OF_PAIR] * s.whole[SECOND_OF_PAIR]
    shared = covariance**2 / (s.variance[FIRST_OF_PAIR] * s.variance[SECOND_OF_PAIR])
    return np.log(1.01 - np.minimum(shared, 1))


@COLOR.family(
    "{0}_share",
    {
        "white": "paler than the skin",
        "black": "nearly black",
        "blue": "blue",
        "grey": "grey or blue",
        "pink": "pink",
        "red": "red",
    },
    formula="sqrt(share of the lesion that is {0})",
    meaning="How much of the lesion is {0}",
)
def _shares(s: Survey) -> ArrayLike:
    darkness, redness, blueness, _, _, grey_tone = s.pixels
    pigmented = darkness > 0.2
    colors = (
        darkness < -0.02,
        darkness > 1.2,
        pigmented & (grey_tone > 0),
        pigmented & (grey_tone > -0.25),
        (redness > 0.05) & (blueness > 0) & (darkness < 0.4),
        (redness > 0.15) & (blueness > -0.03),
    )
    return [(np.count_nonzero(color) / s.area) ** 0.5 for color in colors]
