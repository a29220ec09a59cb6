import numpy as np
from numpy.typing import NDArray

def gather(
    planes: NDArray[np.float32], zones: NDArray[np.uint8], out: NDArray[np.float32]
) -> None: ...
def moments(
    darkness: NDArray[np.float32], zones: NDArray[np.uint8], full: float, out: NDArray[np.float64]
) -> None: ...
def color_sums(
    planes: NDArray[np.float32],
    zones: NDArray[np.uint8],
    frame: NDArray[np.float64],
    dark: float,
    out: NDArray[np.float64],
) -> None: ...
def mirror_differences(
    planes: NDArray[np.float32],
    zones: NDArray[np.uint8],
    mirrors: NDArray[np.float64],
    out: NDArray[np.float64],
) -> None: ...
