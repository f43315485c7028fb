import numpy as np
import pytest
from test_vision import listed
from toy_games import ToySource

from playlearn.adapters.scout import scout
from playlearn.core.controls import Controls
from playlearn.core.game import Step
from playlearn.vision.kinds import SLOT_COUNT, USUAL_WIDTH, find_kind
from playlearn.vision.senses import Senses
from playlearn.vision.settings import VisionSettings
from playlearn.vision.sight import Sight
from playlearn.vision.slots import AVATAR_FEATURES, SLOT_FEATURES
from playlearn.vision.survey import survey

THREE = Controls((3,))
AVATAR, ROCK, LATE = 1, 2, 3
SETTINGS = VisionSettings(spare_slots=4, shared_slots=1)


def surveyed(frames, actions):
    found = survey(np.stack(frames), np.array(actions), (0, 0, 100, 100), SETTINGS)
    return Sight(SETTINGS, (100, 100, 3), found.layout, found.kinds)


@pytest.fixture
def sight():
    """An avatar that follows the actions, and two rocks that do not."""
    actions = np.random.default_rng(0).integers(3, size=300)
    rocks = [ROCK, 10, 10, 4, 4, 0, 2], [ROCK, 90, 10, 4, 4, 0, 2]
    return surveyed([listed(*rocks, [AVATAR, 50, 50, 8, 8, 2 * a - 2]) for a in actions], actions)


def slots(senses, *rows):
    obs = senses.start(listed([AVATAR, 50, 50, 8, 8], *rows)[None])[0, 0]
    return obs[AVATAR_FEATURES : senses.sight.layout.features].reshape(-1, SLOT_FEATURES)


def test_slots_fill_nearest_first_and_overflow_into_the_shared_ones(sight):
    rocks = ([ROCK, x, 50, 4, 4] for x in (90, 40, 70, 0))
    filled = slots(Senses(sight, THREE, 1), *rocks)
    assert filled[:, 0].tolist() == [127, 127, 0, 0, 0, 0, 127]
    assert filled[[0, 1, 6], 1].tolist() == [-13, 25, 51]


def test_a_slot_by_hand(sight):
    # near = 6 and speed = 2. It is 20 left and 6 up, and will pass 4 below in 5 steps.
    filled = slots(Senses(sight, THREE, 1), [ROCK, 30, 44, 4, 6, 4, 2])
    place, edges = [1, -0.2, -0.06], [-22 / 28, -18 / 24, -9 / 15, -3 / 9]
    shares = [*place, *edges, 4 / 6, 2 / 4, 4 / 10, -8 / 14, 4 / (4 + 436 / 92)]
    assert filled[0] == pytest.approx(127 * np.array(shares), abs=0.51)


def test_a_course_is_followed_through_a_rebound(sight):
    # It would cross x = 50 at y = 144, so it rebounds from y = 100 and passes at 56.
    assert slots(Senses(sight, THREE, 1), [ROCK, 30, 84, 4, 4, 2, 6])[0, 9] == round(127 * 6 / 12)


def test_a_jumper_is_the_avatar_although_it_cannot_steer_in_the_air():
    actions, frames, airborne = np.random.default_rng(0).integers(3, size=1200), [], 0
    for action in actions:
        airborne = airborne - 1 if airborne else 20 * (action == 1)
        speed = np.sign(10.5 - airborne) * (airborne > 0)
        frames.append(listed([ROCK, 9, 9, 4, 4, -3], [AVATAR, 50, 50, 8, 8, 0, speed]))
    sight = surveyed(frames, actions)
    assert sight.kinds[sight.layout.avatar_kind, USUAL_WIDTH] == 8


def test_a_kind_that_appears_late_gets_its_own_slot_but_only_in_training(sight):
    late = [LATE, 60, 50, 4, 4, 1, 0]
    frozen = sight.frozen()
    training, playing = Senses(sight, THREE, 1, learn=True), Senses(frozen, THREE, 1)
    assert slots(training, late)[:, 0].nonzero()[0].tolist() == [6]
    for _ in range(200):
        trained, played = slots(training, late), slots(playing, late)
    assert trained[:, 0].nonzero()[0].tolist() == [2]
    assert played[:, 0].nonzero()[0].tolist() == [6]


def test_scenery_cannot_use_up_the_spare_slots(sight):
    senses = Senses(sight, THREE, 1, learn=True)
    for _ in range(1100):
        slots(senses, *([kind, 20, 20, 4, 4] for kind in range(10, 30)))
    for _ in range(200):
        slots(senses, [LATE, 60, 50, 4, 4, 1, 0])
    row = find_kind(sight.kinds, np.array([LATE, 0, 0, 4, 4], np.float32), False)
    assert sight.kinds[row, SLOT_COUNT] == 2


def test_sizes_split_a_colour_only_when_they_are_seen_together():
    actions = np.random.default_rng(0).integers(3, size=300)
    frames = [
        listed([1, 50, 50, 4, 16 if step % 4 else 1, 0, action - 1], [1, 9, 9, 30, 30, 1, 0])
        for step, action in enumerate(actions)
    ]
    sight = surveyed(frames, actions)
    whole, clipped, other = (
        find_kind(sight.kinds, np.array([1, 0, 0, *size], np.float32), False)
        for size in ((4, 16), (4, 1), (30, 30))
    )
    assert whole == clipped == sight.layout.avatar_kind != other


def test_the_last_actions_are_remembered_within_an_episode(sight):
    senses, seen = Senses(sight, THREE, 1), no_rows()
    senses.start(seen)
    senses.follow(seen, np.array([2]))
    yes = np.ones(1, bool)
    step = senses.advance(Step(seen, np.zeros(1), yes, ~yes, ~yes, seen), np.array([1]))
    assert step.final_obs[0, 0, -6:].tolist() == [0, 0, 127, 0, 127, 0]
    assert not step.obs[0, 0, -6:].any()


def no_rows():
    return listed()[None]


def test_a_frame_difference_starts_at_zero_and_keeps_its_sign():
    senses = Senses(
        Sight(VisionSettings(size=(2, 1), stack=2, difference=True), (9, 9, 3)), THREE, 1
    )
    senses.start(np.array([[[255, 0]]], np.uint8))
    obs = senses.follow(np.array([[[0, 255]]], np.uint8), np.zeros(1, int))
    assert obs.tolist() == [[[[0, 0]], [[-127, 127]]]]


def test_objects_and_the_avatar_are_found_from_the_screen_alone():
    sight = scout(ToySource("catch"), range(3), VisionSettings(), "auto").sight
    assert (sight.background == 30).all()
    assert sight.kinds[sight.layout.avatar_kind, USUAL_WIDTH] == 10
    assert sight.describe() == "objects (2 kinds, a 10 x 3 avatar)"


def test_a_game_with_no_usable_objects_gets_pixels_and_a_reason():
    scouting = scout(ToySource("noisy"), range(3), VisionSettings(), "auto")
    assert scouting.sight.obs == "pixels"
    assert "objects move at once" in scouting.obstacle
