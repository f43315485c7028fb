"""An RGB screen kept up to date from palette indexes, of which few change in a step."""

from collections.abc import Callable

import numpy as np
from numba import njit
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


class PaletteScreen:
    """`read_colours` fills an RGB screen the slow way. The palette is learnt from it."""

    def __init__(
        self,
        shape: tuple[int, int],
        read_indexes: Callable[[Bytes], object],
        read_colours: Callable[[Bytes], object],
    ) -> None:
        self._read_indexes, self._read_colours = read_indexes, read_colours
        self._indexes, self._painted = np.zeros((2, *shape), np.uint8)
        self._screen = np.zeros((*shape, 3), np.uint8)
        self._palette, self._known = np.zeros((256, 3), np.uint8), np.zeros(256, np.bool_)

    def read(self) -> Bytes:
        self._read_indexes(self._indexes)
        if not _repaint(self._indexes, self._painted, self._palette, self._known, self._screen):
            self._read_colours(self._screen)
            self._palette[self._indexes], self._known[self._indexes] = self._screen, True
            self._painted[:] = self._indexes
        return self._screen


@njit(cache=True)
def _repaint(
    indexes: Bytes, painted: Bytes, palette: Bytes, known: NDArray[np.bool_], screen: Bytes
) -> bool:
    """False if it meets an index whose colour is not known. Rows are a multiple of 8 wide."""
    if not known[indexes[0, 0]]:
        return False
    new, old = indexes.ravel().view(np.uint64), painted.ravel().view(np.uint64)
    flat, colours = indexes.ravel(), screen.reshape(-1, 3)
    for word in range(len(new)):
        if new[word] != old[word]:
            old[word] = new[word]
            for at in range(8 * word, 8 * word + 8):
                if not known[flat[at]]:
                    return False
                for channel in range(3):
                    colours[at, channel] = palette[flat[at], channel]
    return True
