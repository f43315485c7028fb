"""Each diagnosis is provoked by a real run, and runs that learn get none."""

import time

import gymnasium
import numpy as np
import pytest

import playlearn
from playlearn.runs.scores import Scores
from playlearn.show.diagnosis import diagnose
from playlearn.show.dossier import lead


class Guess(gymnasium.Env):
    """Ten times, name the sign of the first number. Its reward can be bent."""

    observation_space = gymnasium.spaces.Box(-1, 1, (2,))
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, reward=lambda right, rng: right, pause=0, cut_off=False):
        self.reward, self.pause, self.cut_off = reward, pause, cut_off

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return self._look(), {}

    def _look(self):
        self.obs = self.np_random.uniform(-1, 1, 2).astype(np.float32)
        return self.obs

    def step(self, action):
        if self.pause:
            time.sleep(self.pause)
        self.steps += 1
        reward = float(self.reward(action == (self.obs[0] > 0), self.np_random))
        over = self.steps == 10
        return self._look(), reward, over and not self.cut_off, over and self.cut_off, {}


@pytest.fixture
def findings(tmp_path):
    def train(changes=(), algo="ppo", steps=2000, **quirks):
        changes = {"workers": 0, "eval.periodic": False, "ppo.steps": 128} | dict(changes)
        run = playlearn.train(
            lambda: Guess(**quirks), algo=algo, steps=steps, set=changes, out=tmp_path / "run"
        )
        return {finding.title: finding.next_step for finding in diagnose(run)}

    return train


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
@pytest.mark.parametrize("report", [True, False])
def test_a_run_that_learns_has_no_findings(findings, algo, report):
    assert findings({"report": report}, algo, 3000) == {}


@pytest.mark.parametrize("reward", [0, -1])
def test_no_reward(findings, reward, capsys, tmp_path):
    found = findings(steps=500, reward=lambda *_: reward)
    assert list(found) == ["No reward ever seen"]
    assert "playlearn check" in found["No reward ever seen"]
    assert "No reward ever seen" in capsys.readouterr().err
    assert "No reward ever seen" in (tmp_path / "run/report.html").read_text("utf-8")


def test_no_better_than_random(findings):
    found = findings(steps=480, reward=lambda *_: 1)
    assert list(found) == ["No better than random"]
    assert "--steps 2400" in found["No better than random"]


def test_diverging_values(findings):
    reckless = {"rate": 0.3, "discount": 1.0, "optimiser": "adam", "target_blend": 1.0}
    changes = {"dqn": reckless | {"warmup": 100, "steps_per_update": 8}, "net.layer_norm": False}
    found = findings(changes, "dqn", reward=lambda *_: 1, cut_off=True)
    assert "dqn.rate=0.03" in found["Values are diverging"]


def test_dead_units(findings):
    changes = {"dqn": {"rate": 3.0, "optimiser": "adam", "warmup": 100}, "net.layer_norm": False}
    assert "net.leak" in findings(changes, "dqn")["Dead units"]


def test_collapsed_entropy(findings):
    changes = {"ppo.rate": 0.3, "ppo.optimiser": "adam", "ppo.sharpening": 100}
    found = findings(changes, reward=lambda *_: 1)
    assert "ppo.entropy_weight" in found["Entropy has collapsed"]


def test_a_slow_game(findings):
    changes = {"copies": 2, "report": False, "eval": {"episodes": 1, "final_episodes": 1}}
    found = findings(changes, steps=20, pause=0.04)
    assert "workers=" in found["The game is too slow"]


def test_two_wild_baseline_games_do_not_hide_a_clear_lead():
    def scores(*values, win_rate=None):
        return Scores(np.mean(values), list(values), [1] * len(values), 0, win_rate)

    assert lead(scores(*[-100, -200] * 5), scores(-1800, -600)) > 4
    assert lead(scores(1, 3), scores(0, 2)) == pytest.approx(1 / np.sqrt(2))
    assert lead(scores(*[0] * 8, win_rate=1), scores(*[0] * 8, win_rate=0)) == pytest.approx(4)
