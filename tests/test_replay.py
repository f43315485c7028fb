import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playlearn.agents.priorities import empty_tree, find_row, set_priorities
from playlearn.agents.replay import Replay
from playlearn.core.controls import Controls
from playlearn.core.game import Step
from playlearn.vision.senses import Senses
from playlearn.vision.settings import VisionSettings
from playlearn.vision.sight import Sight

COPIES, FIVE = 2, Controls((5,))
SIGHT = Sight(VisionSettings(size=(1, 1), stack=3), (9, 9, 3))
EVENTS = st.sampled_from(["step", "step", "step", "death", "limit", "life"])


def fill(replay, events):
    """Plays numbered frames. Returns each copy's transitions exactly as the policy saw them."""
    senses, frames = Senses(SIGHT, FIVE, COPIES), iter(range(1, 256))
    shown = np.zeros((COPIES, 1, 1), np.uint8)
    shown[:, 0, 0] = next(frames), next(frames)
    replay.begin(obs := senses.start(shown))
    logs = [[] for _ in range(COPIES)]
    for happened in map(np.array, events):
        final = np.array([next(frames), next(frames)], np.uint8).reshape(shown.shape)
        for copy, event in enumerate(happened):
            shown[copy] = next(frames) if event in ("death", "limit") else final[copy]
        action, reward = final.ravel().astype(int) % 5, final.ravel() / 4
        flags = (happened == event for event in ("death", "limit", "life"))
        step = senses.advance(Step(shown, reward, *flags, final), action)
        terminal = step.terminated | step.life_lost
        replay.add(action, reward, terminal, step.final_obs, step.ended, step.obs)
        for copy, log in enumerate(logs):
            log.append(
                (obs[copy], action[copy], reward[copy], happened[copy], step.final_obs[copy])
            )
        obs = step.obs
    return logs


@given(
    st.lists(st.tuples(EVENTS, EVENTS), min_size=1, max_size=50),
    st.integers(1, 5),
    st.sampled_from([32, 37, 300]),
    st.sampled_from([0.0, 0.6]),
)
def test_samples_match_a_slow_loop_over_what_the_policy_saw(events, steps, capacity, priority):
    replay = Replay(SIGHT.spec(FIVE), COPIES, capacity, priority)
    expected = {}
    for log in fill(replay, events):
        for start, (obs, action, *_) in enumerate(log):
            total, discount = 0.0, 1.0
            for _, _, reward, event, reached in log[start : start + steps]:  # noqa: B007
                total += discount * reward
                discount *= 0 if event in ("death", "life") else 0.5
                if event != "step":
                    break
            expected[obs.tobytes()] = action, total, discount, reached.tobytes()
    sample = replay.sample(1500, steps, 0.5, np.random.default_rng(0))
    found = {
        obs.tobytes(): (action, reward, discount, next_obs.tobytes())
        for obs, action, reward, discount, next_obs, _ in zip(*sample, strict=True)
    }
    assert found.items() <= expected.items()
    assert replay.written > capacity or found == expected


def test_each_frame_is_stored_once_as_bytes():
    replay = Replay(SIGHT.spec(FIVE), COPIES, 100)
    fill(replay, [("step", "step")] * 10)
    assert replay.frames.nbytes == 100
    assert replay.frames[: replay.written].ravel().tolist() == list(range(1, 23))


def test_draws_follow_priorities_and_weights_undo_them():
    replay = Replay(SIGHT.spec(FIVE), COPIES, 100, priority=0.5)
    fill(replay, [("step", "step")] * 2)
    replay.reprioritise(np.arange(4), np.array([1, -4, 9, 16]))
    rows = replay.sample(20_000, 1, 0.9, np.random.default_rng(0)).row
    assert np.bincount(rows) / len(rows) == pytest.approx([0.1, 0.2, 0.3, 0.4], abs=0.01)
    assert replay.weights(np.arange(4), 1.0) == pytest.approx([1, 1 / 2, 1 / 3, 1 / 4], abs=1e-3)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=20).filter(any), st.integers(0, 1023))
def test_the_sum_tree_agrees_with_a_running_total(priorities, part):
    tree = empty_tree(len(priorities))
    set_priorities(tree, np.arange(len(priorities)), np.array(priorities, float))
    totals = np.cumsum(priorities)
    assert find_row(tree, part / 1024) == totals.searchsorted(part / 1024 * totals[-1], "right")


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1.0])
def test_bad_priorities_are_rejected(bad):
    with pytest.raises(ValueError, match="finite"):
        set_priorities(empty_tree(4), np.array([0]), np.array([bad]))
