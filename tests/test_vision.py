import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

from playlearn.core.errors import UserError
from playlearn.core.objects import no_objects
from playlearn.vision.frames import CHANNEL_WEIGHTS, shrink
from playlearn.vision.patches import commonest_colours, find_patches
from playlearn.vision.settings import VisionSettings
from playlearn.vision.tracking import fill_velocities, track

PALETTE = np.array([[0, 0, 0], [255, 255, 255], [1, 2, 3]], np.uint8)
KINDS = [1, 2**24, 0x010203 + 1]


def listed(*rows):
    objects = no_objects()
    for index, row in enumerate(rows):
        objects[index, : len(row)] = row
    return objects


@given(
    arrays(np.int8, array_shapes(min_dims=2, max_dims=2, max_side=36), elements=st.integers(0, 2))
)
def test_patches_are_the_connected_regions_of_each_colour(indexes):
    height, width = indexes.shape
    expected = []
    for colour in (1, 2):
        labels, _ = ndimage.label(indexes == colour, np.ones((3, 3)))
        for rows, columns in ndimage.find_objects(labels):
            w, h = columns.stop - columns.start, rows.stop - rows.start
            if w * h <= 0.4 * width * height:
                expected.append([KINDS[colour], columns.start + w / 2, rows.start + h / 2, w, h])
    objects = no_objects() + 1
    find_patches(PALETTE[indexes], PALETTE[0 * indexes], (0, 0, width, height), objects)
    assert sorted(objects[: len(expected), :5].tolist()) == sorted(expected)
    assert not objects[len(expected) :].any()


def test_patches_keep_to_the_crop_and_leave_the_screen_alone():
    indexes = np.zeros((20, 40), int)
    indexes[1, 1] = indexes[9:12, 28:33] = 1
    screen, objects = PALETTE[indexes], no_objects()
    find_patches(screen, PALETTE[0 * indexes], (3, 5, 27, 15), objects)
    assert objects[:2, 1:5].tolist() == [[29, 10.5, 2, 3], [0, 0, 0, 0]]
    assert np.array_equal(screen, PALETTE[indexes])


def test_a_screen_of_noise_fills_the_list_without_overflowing():
    screen = np.random.default_rng(0).integers(1, 255, (300, 300, 3), np.uint8)
    objects = no_objects()
    find_patches(screen, 0 * screen, (0, 0, 300, 300), objects)
    assert objects[:, 0].all()


@given(arrays(np.int8, (9, 2, 3), elements=st.integers(0, 2)))
def test_the_background_is_each_pixels_commonest_colour(indexes):
    background = commonest_colours(PALETTE[indexes])
    times = (PALETTE[indexes] == background).all(axis=3).sum(axis=0)
    assert np.array_equal(times, np.max([(indexes == c).sum(axis=0) for c in range(3)], axis=0))


def test_velocity_comes_from_the_nearest_like_object():
    before = listed([1, 10, 10, 2, 2], [1, 15, 12, 16, 4], [2, 50, 50, 3, 3], [3, 90, 90, 5, 5])
    now = listed([1, 14, 13, 2, 2], [9, 52, 49, 3, 3], [3, 10, 90, 5, 5])
    fill_velocities(now, before, 20.0)
    # Past a nearer patch of another size; through a change of colour; too far to be the same.
    assert now[:3, 5:].tolist() == [[4, 3], [2, -1], [0, 0]]


def test_a_moving_object_that_vanishes_coasts_for_one_frame_only():
    previous, seen, found = no_objects(), 0, []
    for rows in ([[1, 10, 10, 2, 2]], [[1, 14, 8, 2, 2]], [], []):
        objects = listed(*rows)
        seen = track(objects, previous, seen, 20.0)
        found.append(objects[0].tolist())
    assert found[2:] == [[1, 18, 6, 2, 2, 4, -2], [0] * 7]


@pytest.mark.parametrize(
    ("channel", "brightest", "expected"),
    [("grey", False, [15, 65]), ("grey", True, [60, 200]), ("blue", True, [0, 200])],
)
def test_pooling_by_hand(channel, brightest, expected):
    screen = np.full((3, 5, 3), 99, np.uint8)
    screen[1:, 1:] = 0
    screen[1, 1], screen[1, 3], screen[2, 4] = (200, 0, 0), 200, 60
    frame = np.zeros((1, 2), np.uint8)
    shrink(screen, (1, 1, 4, 2), CHANNEL_WEIGHTS[channel], brightest, frame)
    assert frame.tolist() == [expected]


@given(st.integers(0, 36), st.integers(0, 22), st.integers(1, 50), st.integers(1, 50))
def test_no_pixel_is_lost_at_any_frame_size(x, y, width, height):
    screen = np.zeros((23, 37, 3), np.uint8)
    screen[y, x] = 255
    frame = np.zeros((height, width), np.uint8)
    shrink(screen, (0, 0, 37, 23), CHANNEL_WEIGHTS["grey"], True, frame)
    assert frame.max() == 255


def test_a_crop_outside_the_screen_is_refused():
    with pytest.raises(UserError, match="160 x 210"):
        VisionSettings(crop=(0, 60, 160, 160)).box((210, 160, 3))
