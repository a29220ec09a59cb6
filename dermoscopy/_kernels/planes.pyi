import numpy as np
from numpy.typing import NDArray

def log_ratios(
    image: NDArray[np.uint8],
    top: int,
    left: int,
    logs: NDArray[np.float32],
    out: NDArray[np.float32],
) -> None: ...
def blur(
    planes: NDArray[np.float32],
    taps: NDArray[np.float32],
    out: NDArray[np.float32],
    line: NDArray[np.float32],
) -> None: ...
def mark_zones(
    lesion: NDArray[np.uint8],
    darkness: NDArray[np.float32],
    rim: float,
    middle: float,
    halo_width: int,
    darkest_halo: float,
    darkest_skin: float,
    distance: NDArray[np.int32],
    zones: NDArray[np.uint8],
) -> float: ...
