"""DQN's maths by hand, and its variants on games whose true values are known."""

import copy

import numpy as np
import pytest
import torch
from probes import COPIES, PROBES, Probe

from playlearn.agents.exploration import Explorer
from playlearn.agents.returns import q_targets
from playlearn.agents.rewards import RewardSettings
from playlearn.core.game import Step
from playlearn.nets.settings import NetSettings


def q_values(probe):
    return probe.agent.online(torch.from_numpy(probe.shown([0, 1]))).detach().numpy()


@pytest.mark.parametrize("name", PROBES)
def test_every_action_gets_its_true_value(name):
    rule, values = PROBES[name]
    assert q_values(Probe("dqn").learn(rule)) == pytest.approx(np.array(values), abs=0.06)


@pytest.mark.parametrize(
    "changes",
    [
        {"double": True},
        {"loss": "squared", "clip_gradient": 0.1},
        {"dueling": False},
        {"priority": 0.6},
        {"target_blend": 1, "target_interval": 20},
        {"optimiser": "soap"},
        {"precision": "bfloat16"},
        {"net": NetSettings(hidden=(32,), leak=0.01, dropout=0.02, layer_norm=False)},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_each_variant_learns_a_two_step_choice(changes):
    def rule(state, action):
        return (1.0 * action, 2, True, False) if state else (0.0, 1, action == 1, False)

    values = q_values(Probe("dqn", n_step=1, **changes).learn(rule))
    assert values == pytest.approx(np.array([[0.8, 0], [0, 1]]), abs=0.08)


@pytest.mark.parametrize(("limit", "worse"), [(9, -1), (0.5, -0.25)])
def test_advantage_learning_widens_the_gap_and_keeps_the_best_value(limit, worse):
    probe = Probe("dqn", advantage=0.5, advantage_limit=limit)
    values = q_values(probe.learn(PROBES["reward by action"][0]))
    assert values == pytest.approx(np.array([[worse, 1], [worse, 1]]), abs=0.08)


def test_targets_by_hand():
    reward, discount, shortfall = torch.tensor([[1.0, 2], [0.5, 0], [0.25, 0]])
    values, choices = torch.tensor([[[4.0, 6, 2], [9, 9, 9]], [[0, 0, 1], [0, 1, 0]]])
    assert q_targets(reward, discount, values, values, shortfall).tolist() == [3.75, 2]
    assert q_targets(reward, discount, values, choices, shortfall).tolist() == [1.75, 2]
    with pytest.raises(AssertionError):
        q_targets(reward[:, None], discount, values, values, shortfall)


def test_a_hard_target_moves_only_when_it_is_copied():
    def same(one, other):
        return all(map(torch.equal, one.parameters(), other.parameters()))

    probe = Probe("dqn", "cnn", target_blend=1, target_interval=30)
    agent, first = probe.agent, copy.deepcopy(probe.agent.target.network)
    probe.learn(PROBES["constant reward"][0], steps=34)
    assert (agent.updates, same(agent.target.network, first), same(agent.online, first)) == (
        29,
        True,
        False,
    )
    agent.update(1.0)
    assert (agent.updates, same(agent.target.network, agent.online)) == (30, True)


def test_epsilon_falls_in_a_line_over_its_share_of_the_budget():
    probe = Probe("dqn", epsilon_start=0.9, epsilon_end=0.1, epsilon_delay=0.1, epsilon_share=0.5)
    for progress, epsilon in [(0.05, 0.9), (0.35, 0.5), (0.8, 0.1)]:
        probe.agent.act(probe.shown([0] * COPIES), progress)
        assert probe.agent.drain_statistics()["epsilon"] == pytest.approx(epsilon)


@pytest.mark.parametrize("longest_hold", [1, 30])
def test_epsilon_is_the_share_of_random_steps_however_long_they_are_held(longest_hold):
    explorer = Explorer(3, 100, longest_hold, np.random.default_rng(0))
    actions = np.array([explorer.explore(np.full(100, 7), 0.2) for _ in range(1000)])
    assert np.mean(actions != 7) == pytest.approx(0.2, abs=0.01)


def test_rewards_are_shaped_for_learning_and_a_time_limit_is_no_end():
    over, cut, lost = np.eye(3, dtype=bool)
    step = Step(None, np.array([7.0, -3.0, 0.0]), over, cut, lost, None)
    reward, terminal = RewardSettings(death_penalty=0.25, life_penalty=0.5).feedback(step)
    assert (reward.tolist(), terminal.tolist()) == ([0.75, -1, -0.5], [True, False, True])
