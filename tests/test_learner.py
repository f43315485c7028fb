import numpy as np
import pytest
from toy_games import QUICK, Catch, play

import playlearn


def own_loop(learner, games, look=lambda screen: screen):
    game, actions, total = Catch(), [], 0
    for seed in range(games):
        game.reset(1000 + seed)
        reward, over = 0, False
        while not over:
            actions.append(learner.step(look(game.screen()), reward, False))
            reward, over, *_ = game.step(actions[-1])
            total += reward
        learner.step(look(game.screen()), reward, True)
    return total / games, actions


def test_it_learns_saves_plays_and_carries_on(tmp_path):
    learner = playlearn.Learner(actions=3, steps=10_000, set=QUICK)
    own_loop(learner, 110)
    assert learner.sees.startswith("objects")
    learner.save(tmp_path)
    saved = (tmp_path / "policy.safetensors").read_bytes()

    score, actions = own_loop(playlearn.Learner.load(tmp_path, play_only=True), 10)
    assert score >= 8
    assert play(playlearn.load(tmp_path)) >= 8
    learner.play_only = True
    assert own_loop(learner, 10)[1] == actions
    learner.save(tmp_path)
    assert (tmp_path / "policy.safetensors").read_bytes() == saved

    learner.play_only = False
    assert own_loop(playlearn.Learner.load(tmp_path), 3) == own_loop(learner, 3)


@pytest.mark.parametrize(
    "look",
    [lambda s: s[:, :, 1], lambda s: s.swapaxes(0, 1), lambda s: np.dstack([s, s[:, :, 0]])],
    ids=["grey", "transposed", "rgba"],
)
def test_common_image_layouts_work_with_pixels(look):
    learner = playlearn.Learner(actions=3, obs="pixels", set=QUICK | {"dqn.replay": 1000})
    assert set(own_loop(learner, 3, look)[1]) == {0, 1, 2}
    assert learner.sees.startswith("pixels")


def test_it_can_be_saved_before_it_has_seen_enough(tmp_path):
    learner = playlearn.Learner(actions=3)
    own_loop(learner, 1)
    learner.save(tmp_path)
    assert set(own_loop(playlearn.Learner.load(tmp_path), 1)[1]) == {0, 1, 2}


def test_mistakes_are_named(tmp_path):
    learner, image = playlearn.Learner(actions=2), np.zeros((8, 8, 3), np.uint8)
    learner.step(image, 0, False)
    (tmp_path / "notes.txt").touch()
    for mistake, message in [
        (lambda: playlearn.Learner(actions=0), "actions must be"),
        (lambda: learner.step(image / 255, 0, False), "uint8"),
        (lambda: learner.step(image[1:], 0, False), "is now"),
        (lambda: learner.step(image, float("nan"), False), "finite"),
        (lambda: learner.save(tmp_path), "never overwritten"),
    ]:
        with pytest.raises(playlearn.UserError, match=message):
            mistake()


def test_a_save_never_replaces_another_learners_later_one(tmp_path):
    first = playlearn.Learner(actions=3, obs="pixels", set={"dqn.replay": 1000})
    own_loop(first, 1)
    first.save(tmp_path)
    second = playlearn.Learner.load(tmp_path)
    own_loop(second, 1)
    second.save(tmp_path)
    with pytest.raises(playlearn.UserError, match="Something else has saved"):
        first.save(tmp_path)
    assert playlearn.Learner.load(tmp_path).sees
