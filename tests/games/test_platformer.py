import runpy
from pathlib import Path

import numpy as np
import pytest
from games.arcade_table import ArcadeChecks, Table
from hypothesis import given
from hypothesis import strategies as st

from playlearn.core.errors import UserError
from playlearn.games.platformer import Platformer, PlatformerOptions, observations
from playlearn.games.platformer.rules import JUMP, LEFT, NOTHING, RIGHT

FIELDS = "left", "right", "top", "thickness", "spikes_left", "spikes_right"


@pytest.fixture(params=["normal", "hard"])
def difficulty(request):
    return request.param


@pytest.fixture(scope="module")
def search():
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "platformer_search.py"))


class TestAsAnArcadeGame(ArcadeChecks):
    kind = Platformer


def scene(x, y, *platforms, **options):
    """A game between rows, with these platforms, each given as `FIELDS` or the first few."""
    table = Table(Platformer, idle_frames=0, **options)
    game = table.first
    game["x"], game["y"], game["frames"], game["count"] = x, y, 1, len(platforms)
    game["standing"] = bool(platforms) and platforms[0][2] == y + 45
    for place, platform in enumerate(platforms):
        game["serial"][place] = place
        for name, value in zip(FIELDS, platform, strict=False):
            game[name][place] = value
    return table


def platforms_of(game):
    return list(zip(*(game[name][: game["count"]] for name in FIELDS), strict=True))


def test_the_first_features():
    table = Table(Platformer, idle_frames=0)
    assert table.features()[0].tolist() == [200, 185, 0, 200, 400, 230] + [0] * 12
    assert table.step(RIGHT) == (0.1, False, False)
    platforms = [200, 400, 231, 30, 230, 81, 330, 530, 81]
    assert table.features()[0].tolist() == [206, 185, 0, *platforms] + [0] * 6


def test_rows_come_every_150_frames_and_go_at_the_line():
    table = Table(Platformer, idle_frames=0)
    table.first["x"] = -100
    for _ in range(301):
        table.first["y"], table.first["vertical_speed"] = 300, 0
        table.step(NOTHING)
    pairs = [[30, 230, top, 330, 530, top] for top in (381, 81)]
    assert table.features()[0, 3:].tolist() == [*pairs[0], 200, 400, 231, *pairs[1]]


def test_the_arc_of_a_jump_which_cannot_be_repeated_in_the_air():
    table, heights = scene(250, 355, (200, 400, 400, 20)), []
    for _ in range(32):
        table.step(JUMP)
        heights.append(table.first["y"])
    # Speeds of -9.65, -9.3, -8.95 and -8.6, each rounded down.
    assert heights[:4] == [345, 335, 326, 317]
    assert (min(heights), heights.index(min(heights))) == (355 - 151, 27)
    assert table.first["vertical_speed"] == pytest.approx(-10 + 32 * 0.35)


@pytest.mark.parametrize(("x", "action", "stop"), [(167, RIGHT, 170), (402, LEFT, 400)])
def test_platforms_are_solid_from_the_sides(x, action, stop):
    table = scene(x, 290, (200, 400, 300, 20))
    table.step(action)
    assert table.first["x"] == stop


def test_a_platform_stops_a_rising_head_and_pushes_it_down():
    table = scene(250, 355, (200, 400, 400, 20), (200, 400, 320, 30))
    table.step(JUMP)
    assert table.features()[0, 1:3].tolist() == [351, 0]


def test_every_change_of_platform_pays():
    table = scene(250, 255, (200, 300, 300, 20), (400, 500, 300, 20))
    rewards = []
    for x in (250, 420, 420, 250):
        table.first["x"], table.first["y"] = x, table.first["top"][0] - 45
        rewards.append(table.step(NOTHING)[0])
    assert rewards == pytest.approx([0.1, 1.1, 0.1, 1.1])


@pytest.mark.parametrize(
    ("y", "speed", "dies"), [(101, -1, False), (100, -1, True), (454, 0, False), (455, 0, True)]
)
def test_the_red_lines_kill(y, speed, dies):
    table = scene(250, y, step_limit=1)
    table.first["vertical_speed"] = speed
    assert table.step(NOTHING) == (pytest.approx(-0.9 if dies else 0.1), dies, not dies)


@pytest.mark.parametrize(
    ("x", "y", "dies"),
    [
        (270, 255, False),
        (271, 255, True),
        (329, 255, True),
        (330, 255, False),
        (300, 243, False),
        (300, 244, True),
        (300, 321, False),
    ],
)
def test_spikes_kill_on_touch(x, y, dies):
    table = scene(x, y, (200, 400, 300, 20, 300, 330), difficulty="hard")
    assert table.step(NOTHING)[1] == dies


def test_doing_nothing_scores_like_the_original():
    returns, steps = Table(Platformer, idle_frames=0).play_out(lambda step: NOTHING)
    assert (steps[0], returns[0]) == (272, pytest.approx(26.2))


def test_random_play_lasts_like_the_original():
    table, rng = Table(Platformer, range(2000), idle_frames=0), np.random.default_rng(0)
    returns, steps = table.play_out(lambda step: rng.integers(4, size=2000))
    assert steps.mean() == pytest.approx(165, rel=0.15)
    assert returns.mean() == pytest.approx(15.7, rel=0.15)


def test_idle_frames_are_neither_steps_nor_reward():
    table = Table(Platformer, range(400))
    idled = table.state["frames"].copy()
    assert set(idled) == set(range(31))
    returns, steps = table.play_out(lambda step: NOTHING)
    assert np.array_equal(steps, 272 - idled)
    assert returns == pytest.approx(0.1 * steps - 1)
    assert table.state["score"] == pytest.approx(returns)


def test_the_step_limit_truncates():
    table = Table(Platformer, range(5), step_limit=50)
    assert (table.play_out(lambda step: NOTHING)[1] == 50).all()
    assert table.truncated.all()
    assert not table.terminated.any()


def test_hard_features_follow_the_original_ones():
    platforms = (200, 400, 400, 20), (60, 220, 250, 12, 100, 130), (380, 500, 245, 30)
    normal = scene(250, 355, *platforms).features()[0]
    hard = scene(250, 355, *platforms, difficulty="hard").features()[0]
    assert hard[:18].tolist() == normal.tolist()
    assert hard[18:33].tolist() == [20, 0, 0, 12, 100, 130, 30, 0, 0] + [0] * 6
    below, above = [-65 / 115, 135 / 185, 0, 0, 0, 0], [-205 / 255, -45 / 95, -150 / 200]
    assert hard[33:].tolist() == pytest.approx([*below, *above, 1, -165 / 215, -135 / 185])


@pytest.mark.parametrize("spike_chance", [0, 0.4, 1])
def test_hard_platforms_vary(spike_chance):
    table = Table(Platformer, range(2000), difficulty="hard", spike_chance=spike_chance)
    table.step(NOTHING)
    left, right, _, thickness, start, end = (table.state[name][:, 1:3] for name in FIELDS)
    assert set((right - left).flat) == set(range(120, 221))
    assert set(thickness.flat) == set(range(12, 33))
    assert len(set(left.flat)) > 100
    assert np.mean(end > 0) == pytest.approx(spike_chance, abs=0.03)
    assert ((left <= start) & (end <= right))[end > 0].all()


def test_search_survives_where_idle_and_random_play_do_not(search, difficulty):
    survived = search["compare"](PlatformerOptions(difficulty=difficulty), games=3)
    assert survived == {"search": 3, "idle": 0, "random": 0}


def test_objects_are_in_the_pictures_pixels():
    table = scene(244, 255, (200, 400, 300, 20, 350, 380), difficulty="hard")
    table.step(RIGHT)
    in_window = [[265, 277.5, 30, 45, 6, 0], [300, 311, 200, 20, 0, 1], [365, 295, 30, 12, 0, 1]]
    objects = table.objects()[0]
    assert objects[:4, 0].tolist() == [1, 2, 3, 0]
    assert objects[:3, 1:] == pytest.approx(0.14 * np.array(in_window))


def averaged_window(game):
    def coverage(low, high):
        inside = (low <= np.arange(600)) & (np.arange(600) < high)
        return inside.repeat(7).reshape(84, 50).mean(axis=1)

    boxes = [(game["x"], game["x"] + 30, game["y"], game["y"] + 45, observations.PLAYER_COLOUR)]
    for left, right, top, thickness, start, end in platforms_of(game):
        boxes.append((left, right, top, top + thickness, observations.PLATFORM_COLOUR))
        boxes.append((start, end, top - 12, top, observations.SPIKES_COLOUR))
    picture = sum(
        np.outer(coverage(top, bottom), coverage(left, right))[..., None] * colour
        for left, right, top, bottom, colour in boxes
    )
    picture[[13, 70]] = observations.LINE_COLOUR
    return picture.clip(max=255)


def test_the_picture_is_the_window_averaged_by_area(difficulty):
    table = Table(Platformer, difficulty=difficulty, spike_chance=0.8)
    for _ in table.wander(400):
        assert np.abs(table.picture()[0] - averaged_window(table.first)).max() < 3


@pytest.mark.parametrize("x", [-200, -30, -29, -5, 590, 599, 600, 900])
def test_the_picture_clips_a_player_outside_the_window(x):
    table = scene(x, 300)
    assert np.abs(table.picture()[0] - averaged_window(table.first)).max() < 1.001


def test_a_move_of_one_pixel_shows_in_the_picture():
    places = [(250 + shift, 300) for shift in range(8)] + [(250, 301 + shift) for shift in range(8)]
    assert len({scene(x, y).picture().tobytes() for x, y in places}) == 16


@pytest.mark.parametrize("weights", [(0.299, 0.587, 0.114), (1 / 3, 1 / 3, 1 / 3)])
def test_everything_has_its_own_grey(weights):
    names = "LINE", "PLATFORM", "SPIKES", "PLAYER"
    greys = [np.dot(getattr(observations, f"{name}_COLOUR"), weights) for name in names]
    assert np.diff([0, *greys]).min() > 45


@given(
    seed=st.integers(0, 2**64 - 1),
    difficulty=st.sampled_from(["normal", "hard"]),
    idle_frames=st.integers(0, 200),
    moves=st.lists(st.tuples(st.integers(0, 3), st.integers(1, 25)), min_size=10, max_size=30),
)
def test_a_living_player_is_never_inside_a_platform(seed, moves, **options):
    table = Table(Platformer, [seed], **options)
    game = table.first
    for action in np.repeat(*zip(*moves, strict=True)):
        if table.step(action)[1]:
            break
        assert 100 <= game["y"] <= 455
        for left, right, top, thickness, *_ in platforms_of(game):
            assert not (left - 30 < game["x"] < right and top - 45 < game["y"] < top + thickness)


def test_a_held_jump_key_lets_a_person_steer_in_the_air():
    table = Table(Platformer)
    held = [[], ["left"], ["right"], ["left", "right"], ["space"], ["up", "left"]]
    actions = [NOTHING, LEFT, RIGHT, NOTHING, JUMP, JUMP]
    assert [table.game.action_for(each) for each in held] == actions
    table.step(JUMP)
    assert table.game.action_for(["up", "left"]) == LEFT


@pytest.mark.parametrize("bad", [{"idle_frames": 272}, {"step_limit": 0}, {"spike_chance": 2}])
def test_bad_options_are_refused(bad):
    with pytest.raises(UserError, match=next(iter(bad))):
        Table(Platformer, **bad)
