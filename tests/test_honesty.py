"""Predicted values beside realised returns, with a stand-in agent whose predictions are known."""

import numpy as np
import pytest
from test_training import metrics

import playlearn
from playlearn.core.game import Step
from playlearn.runs.honesty import Honesty


class Optimist:
    discount = 0.5

    def values(self, obs):
        return np.full(len(obs), 3.0)


def audit(reward, length, ends_by):
    agent, obs = Optimist(), np.zeros((1, 1))
    honesty = Honesty(agent)
    honesty.begin(obs)
    for step in range(1, 101):
        ended = np.array([step % length == 0])
        died, rewards = ended & (ends_by == "death"), np.array([reward])
        agent.last_feedback = rewards, died
        honesty.observe(Step(obs, rewards, died, ended & ~died, None, obs))
    return honesty.drain_statistics()


def test_returns_stop_at_a_death():
    # The two steps of a game return 1.5 and 1.
    assert audit(1.0, 2, "death") == {
        "value_predicted": 3,
        "value_realised": 1.25,
        "value_ratio": 2.4,
        "start_predicted": 3,
        "start_realised": 1.5,
    }


def test_a_time_limit_leaves_the_rest_to_the_agents_own_value():
    found = audit(1.0, 2, "limit")
    assert (found["start_realised"], found["value_realised"]) == (2.25, (2.25 + 2.5) / 2)


def test_an_endless_game_is_audited_once_the_rest_hardly_counts():
    assert audit(1.0, 1000, "death")["value_ratio"] == pytest.approx(1.5, abs=0.001)


@pytest.mark.parametrize("reward", [0.0, 0.001])
def test_the_ratio_is_left_out_when_the_return_is_near_zero(reward):
    assert {"value_predicted", "value_ratio"} & set(audit(reward, 2, "death")) == {
        "value_predicted"
    }


@pytest.mark.parametrize("algo", ["dqn", "ppo", "reinforce"])
def test_a_trained_agent_is_honest_in_the_log(tmp_path, algo):
    changes = {
        f"{algo}.discount": 0.9,
        "reinforce.steps": 128,
        "eval.periodic": False,
        "eval.final_episodes": 1,
    }
    run = playlearn.train("gym:CartPole-v1", algo=algo, steps=30_000, out=tmp_path, set=changes)
    late = [line for line in metrics(run) if line["env_steps"] > 20_000]
    for name, truth in ("value_ratio", 1), ("start_predicted", 10), ("start_realised", 10):
        assert np.median([line[name] for line in late if name in line]) == pytest.approx(
            truth, rel=0.2
        )
