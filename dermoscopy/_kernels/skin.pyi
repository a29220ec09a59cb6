import numpy as np
from numpy.typing import NDArray

def mean_skin(
    image: NDArray[np.uint8],
    lesion: NDArray[np.uint8],
    radii: NDArray[np.int32],
    rule: dict[str, int],
    rings: NDArray[np.int32],
    work: NDArray[np.int32],
    tally: NDArray[np.int32],
    used: NDArray[np.uint8],
) -> tuple[int, int, int, int, int, float]: ...
