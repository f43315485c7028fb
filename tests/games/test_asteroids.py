import numpy as np
import pytest
from games.arcade_table import ArcadeChecks, Table
from hypothesis import given
from hypothesis import strategies as st

from playlearn.core.errors import UserError
from playlearn.games.asteroids import Asteroids
from playlearn.games.asteroids.rules import ASTEROID, COIN, LEFT, PLAYER, RIGHT, STAY


@pytest.fixture(params=["normal", "hard"])
def difficulty(request):
    return request.param


class TestAsAnArcadeGame(ArcadeChecks):
    kind = Asteroids


def scene(*things, **options):
    """A new game whose sky holds these, each a kind, x and y. The player spans x 222 to 252."""
    table = Table(Asteroids, **options)
    game = table.first
    game["count"] = len(things)
    for place, (kind, x, y) in enumerate(things):
        game["kind"][place], game["x"][place], game["y"][place] = kind, x, y
        game["speed"][place] = 6
    return table


def things_of(game):
    return list(zip(*(game[name][: game["count"]] for name in ("kind", "x", "y")), strict=True))


@pytest.mark.parametrize(("action", "x"), [(LEFT, 198), (STAY, 222), (RIGHT, 246)])
def test_a_step_is_four_frames_of_six_pixels(action, x):
    table = scene()
    assert table.step(action) == (0, False, False)
    assert (table.first["player_x"], table.first["frames"]) == (x, 4)
    assert table.first["y"][0] == 24


@pytest.mark.parametrize(("action", "frames"), [(LEFT, 37), (RIGHT, 42)])
def test_a_side_wall_kills(action, frames):
    table = scene()
    returns, _ = table.play_out(lambda step: action)
    assert (table.first["frames"], returns[0], table.terminated[0]) == (frames, 0, True)


@pytest.mark.parametrize(("x", "hit"), [(210, False), (216, True), (246, True), (252, False)])
def test_things_must_overlap_the_player_to_count(x, hit):
    assert scene((COIN, x, 492)).step(STAY) == (hit, False, False)
    assert scene((ASTEROID, x, 492)).step(STAY) == (0, hit, False)


@pytest.mark.parametrize(("y", "reward"), [(486, 0), (492, 1), (510, 1), (516, 0)])
def test_a_coin_is_caught_only_level_with_the_player(y, reward):
    assert scene((COIN, 228, y), frame_skip=1).step(STAY)[0] == reward


def test_a_catch_adds_a_decision_without_moving_the_regular_ones():
    table = scene((COIN, 222, 492), (COIN, 240, 492))
    decisions = [(table.step(STAY)[0], table.first["frames"]) for _ in range(3)]
    assert decisions == [(2, 1), (0, 4), (0, 8)]


def test_a_coin_caught_while_dying_counts():
    assert scene((COIN, 222, 492), (ASTEROID, 240, 492)).step(STAY) == (1, True, False)


def test_things_vanish_at_the_floor():
    table = scene((COIN, 6, 522), (ASTEROID, 30, 516), frame_skip=1)
    table.step(STAY)
    assert [thing for thing in things_of(table.first) if thing[2] > 6] == [(ASTEROID, 30, 522)]


def test_the_frame_limit_truncates_unless_the_player_dies_in_that_frame():
    table = scene(frame_limit=6)
    assert [table.step(STAY)[1:] for _ in range(2)] == [(False, False), (False, True)]
    assert table.first["frames"] == 6
    assert scene((ASTEROID, 228, 492), frame_limit=1).step(STAY) == (0, True, False)


@pytest.mark.parametrize(
    ("difficulty", "asteroids_a_frame", "speed"), [("normal", 0.024, 6), ("hard", 0.064, 12)]
)
def test_what_falls(difficulty, asteroids_a_frame, speed):
    table = Table(Asteroids, range(2000), difficulty=difficulty, frame_skip=41)
    table.step(STAY)
    assert (table.state["count"] >= 1).all()
    later = table.state["kind"][:, 1:]
    assert (later == COIN).sum() / 80_000 == pytest.approx(0.096, rel=0.05)
    assert (later == ASTEROID).sum() / 80_000 == pytest.approx(asteroids_a_frame, rel=0.08)
    assert set(table.state["speed"][table.state["kind"] == ASTEROID]) == {speed}
    assert set(table.state["x"][table.state["kind"] > 0]) == set(range(6, 481, 6))


# The original's figures are means of 25 games, so each is uncertain by about a fifth.
def test_standing_still_scores_like_the_original():
    table = Table(Asteroids, range(2000))
    coins, _ = table.play_out(lambda step: STAY)
    assert coins.mean() == pytest.approx(4.6, rel=0.2)
    assert table.state["frames"].mean() == pytest.approx(669, rel=0.2)


def test_random_play_scores_like_the_original():
    table = Table(Asteroids, range(1000), frame_skip=1)
    choices = np.random.default_rng(0).integers(3, size=(2500, 1000))
    coins, frames = table.play_out(lambda step: choices[step // 4])
    assert coins.mean() == pytest.approx(2.8, rel=0.3)
    assert frames.mean() == pytest.approx(353, rel=0.2)


def test_features_list_what_can_still_reach_the_player():
    passed, too_far = (COIN, 228, 516), (COIN, 276, 492)
    table = scene(passed, too_far, (COIN, 270, 492), (ASTEROID, 105, 342), (COIN, 231, 6))
    expected = np.zeros(28)
    expected[:4] = 237 / 252 - 1, 1, 1, 0
    expected[4:10] = 39 / 252, 39 / 60, 1 - 4 / 89, 0, 0, 1 - 85 / 89
    expected[16:19] = -0.5, -1, 1 - 29 / 89
    assert table.features()[0] == pytest.approx(expected)


def test_objects_are_in_the_pictures_pixels():
    table = scene((ASTEROID, 60, 96))
    table.step(LEFT)
    listed = [[PLAYER, 35.5, 79.5, 5, 3, -4, 0], [ASTEROID, 11, 15, 2, 2, 0, 4], [0] * 7]
    assert table.objects()[0, :3].tolist() == listed


def pooled_window(game):
    window = np.zeros((540, 504, 3), np.uint8)
    window[3:537, 3:501] = 255
    window[6:534, 6:498] = 0
    window[504:522, game["player_x"] : game["player_x"] + 30] = 219, 218, 191
    for kind, x, y in things_of(game):
        window[y : y + 12, x : x + 12] = (255, 215, 64) if kind == COIN else (112, 138, 127)
    return window[36:].reshape(84, 6, -1).max(axis=1).reshape(84, 84, 6, 3).max(axis=2)


def test_the_picture_is_the_window_cropped_and_max_pooled(difficulty):
    table = Table(Asteroids, difficulty=difficulty)
    for _ in table.wander(400):
        assert np.array_equal(table.picture()[0], pooled_window(table.first))
    table.play_out(lambda step: LEFT)
    assert np.array_equal(table.picture()[0], pooled_window(table.first))


@given(
    seed=st.integers(0, 2**64 - 1),
    difficulty=st.sampled_from(["normal", "hard"]),
    frame_skip=st.integers(1, 60),
    frame_limit=st.integers(1, 500),
)
def test_any_play_stays_within_bounds(seed, **options):
    table = Table(Asteroids, [seed], **options)
    for _ in table.wander(100, seed):
        game = table.first
        assert 1 <= game["step_frames"] <= options["frame_skip"]
        assert game["frames"] <= options["frame_limit"]
        assert not (table.terminated[0] and table.truncated[0])
        assert table.terminated[0] or 6 <= game["player_x"] <= 468
        assert np.abs(table.features()).max() < 2


def test_controls():
    keys, mouse = scene().game, scene(controls="mouse").game
    held = [[], ["left"], ["right"], ["left", "right"]]
    assert [keys.action_for(each) for each in held] == [STAY, LEFT, RIGHT, STAY]
    assert [mouse.action_for(each) for each in (["mouse"], [])] == [LEFT, RIGHT]


@pytest.mark.parametrize("bad", [{"frame_skip": 0}, {"frame_limit": 0}, {"difficulty": "easy"}])
def test_bad_options_are_refused(bad):
    with pytest.raises(UserError, match=next(iter(bad))):
        Table(Asteroids, **bad)
