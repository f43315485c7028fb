import numpy as np
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import lists, sampled_from

from playlearn.adapters.palette import PaletteScreen

PALETTE = np.random.default_rng(0).integers(1, 256, (256, 3), np.uint8)


@given(lists(arrays(np.uint8, (3, 16), elements=sampled_from([0, 1, 14, 255])), max_size=6))
def test_the_screen_always_has_the_colours_of_the_latest_indexes(frames):
    screen = PaletteScreen(
        (3, 16), lambda out: np.copyto(out, frame), lambda out: np.copyto(out, PALETTE[frame])
    )
    for frame in frames:
        assert np.array_equal(screen.read(), PALETTE[frame])
