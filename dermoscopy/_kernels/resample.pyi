import numpy as np
from numpy.typing import NDArray

def resize(
    source: NDArray[np.uint8],
    out: NDArray[np.uint8],
    line: NDArray[np.float32],
    taps: NDArray[np.float32],
    firsts: NDArray[np.intp],
) -> None: ...
def outline(
    source: NDArray[np.float32], out: NDArray[np.uint8], lines: NDArray[np.float32]
) -> None: ...
