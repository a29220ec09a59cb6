import numpy as np
from numpy.typing import NDArray

def detail_sums(
    fine: NDArray[np.float32],
    coarse: NDArray[np.float32],
    zones: NDArray[np.uint8],
    out: NDArray[np.float64],
) -> None: ...
def slope_sums(
    blurs: NDArray[np.float32],
    zones: NDArray[np.uint8],
    frame: NDArray[np.float64],
    out: NDArray[np.float64],
) -> None: ...
def pattern_counts(
    plane: NDArray[np.float32],
    zones: NDArray[np.uint8],
    radius: int,
    diagonal: int,
    margin: float,
    out: NDArray[np.int64],
) -> None: ...
