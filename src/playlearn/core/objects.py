"""The object list: one layout, whether objects come from pixels or from draw calls.

A list is float32 [MAX_OBJECTS, COLUMNS]. Objects fill the first rows and the rest are zero.
`KIND` is a whole number from 1 to 2**24 that is the same in every process and on every seed.
Positions are centres in screen pixels, y pointing down. Velocities are pixels per decision.
"""

import numpy as np
from numpy.typing import NDArray

KIND, X, Y, WIDTH, HEIGHT, VX, VY = range(7)
COLUMNS = 7
MAX_OBJECTS = 512

Objects = NDArray[np.float32]
Box = tuple[int, int, int, int]
"""Left, top, width and height in pixels."""


def no_objects() -> Objects:
    return np.zeros((MAX_OBJECTS, COLUMNS), np.float32)
