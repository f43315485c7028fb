"""Returns, rollouts and losses of REINFORCE and PPO, and DDPG's targets and noise."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from probes import DIAL, PROBES, Probe

from playlearn.agents.contract import Situation
from playlearn.agents.exploration import Noise
from playlearn.agents.reinforce import Reinforce
from playlearn.agents.replay import Sample
from playlearn.agents.returns import advantages, clipped_objective, standardised
from playlearn.agents.rewards import RewardSettings
from playlearn.agents.rollout import Rollout, horizon
from playlearn.core.controls import Controls
from playlearn.core.game import Spec, Step
from playlearn.nets.settings import Hardware
from playlearn.runs.layers import layer_settings
from playlearn.runs.recipes import load_recipe

EVENTS = st.sampled_from(["step", "step", "step", "death", "limit"])


def test_advantages_by_hand():
    reward, value, next_value = np.array([[1.0, 2, 4], [1, 1, 1], [2, 8, 6]])[..., None]
    for terminal, ended, expected in [
        ([0, 0, 0], [0, 0, 0], [1 + 6.5 / 4, 5 + 6 / 4, 6]),
        ([0, 1, 0], [0, 1, 0], [1 + 1 / 4, 1, 6]),
        ([0, 0, 0], [0, 1, 0], [1 + 5 / 4, 5, 6]),
        ([0, 0, 1], [0, 0, 1], [1 + 5.75 / 4, 5 + 3 / 4, 3]),
    ]:
        flags = np.array([terminal, ended], bool)[..., None]
        assert advantages(reward, *flags, value, next_value, 0.5, 0.5).ravel().tolist() == expected


@given(
    st.lists(st.tuples(EVENTS, EVENTS), min_size=1, max_size=40),
    st.integers(1, 7),
    st.booleans(),
)
def test_a_rollout_hands_out_each_step_once_with_its_whole_return(events, steps, critic):
    """Each observation is its own number, the reward for leaving it, and twice its value."""
    rollout = Rollout(Spec((1, 1), "float32", Controls((2,))), 2, steps, 50, "steps")
    numbers = iter(range(1, 1000))
    obs = np.array([next(numbers), next(numbers)], np.float32).reshape(2, 1, 1)
    rollout.begin(obs)
    expected, found, open_steps = {}, [], [[], []]
    for happened in map(np.array, [*events, *[("death", "death")] * steps]):
        reached = np.array([next(numbers), next(numbers)], np.float32).reshape(obs.shape)
        reward, died, ended = obs.ravel(), happened == "death", happened != "step"
        for copy, waiting in enumerate(open_steps):
            waiting.append(reward[copy])
            total = reached[copy].item() / 2 * (critic and not died[copy])
            while ended[copy] and waiting:
                total = expected[waiting[-1]] = waiting[-1] + 0.5 * total
                waiting.pop()
        obs = np.where(ended[:, None, None], reached + 1000, reached)
        step = Step(obs, reward, died, ended & ~died, None, reached)
        rollout.add(np.zeros(2, int), 0, reward, died, ended, step)
        if rollout.due:
            lessons = rollout.take((lambda obs: obs.ravel() / 2) if critic else None, 1, 0.5, 1)
            found += zip(lessons.obs.ravel(), lessons.advantage + lessons.value, strict=True)
    assert len(dict(found)) == len(found) >= 2 * len(events)
    assert dict(found) == pytest.approx({seen: expected[seen] for seen, _ in found}, rel=1e-4)


def test_an_endless_game_is_learnt_from_once_the_discount_has_made_the_rest_negligible():
    assert (horizon(0.99), horizon(1), horizon(0)) == (459, 1000, 0)
    probe = Probe("reinforce").learn(lambda s, a: (0.2 * a, s, False, False))
    assert probe.choices().tolist() == [1, 1]
    assert probe.values() == pytest.approx([1, 1], abs=0.1)


@pytest.mark.parametrize("values", [[3.0], [0.1] * 7, [0.0, 0.0]])
def test_standardising_one_value_or_equal_ones_gives_nearly_zero(values):
    assert np.abs(standardised(np.array(values, np.float32))).max() < 0.1
    assert standardised(np.array([1.0, 5.0])) == pytest.approx([-1, 1], abs=1e-4)


def test_the_clipped_objective_by_hand():
    ratio, advantage = torch.tensor([[1.5, 1.5, 0.5, 0.5], [2, -2, 2, -2]])
    assert clipped_objective(ratio, advantage, 0.25).tolist() == [2.5, -3, 1, -1.5]


def test_a_point_can_end_the_return():
    no = np.zeros(3, bool)
    step = Step(None, np.array([1.0, 0, -1]), no, no, no, None)
    assert RewardSettings(ends_return=True).feedback(step)[1].tolist() == [True, False, True]


def test_the_pong_networks_gradient_matches_finite_differences():
    controls, rng = Controls((2,)), np.random.default_rng(0)
    settings = layer_settings("pixels", controls, load_recipe("pong-reinforce").settings)
    spec = Spec((1, 80, 80), "int8", controls)
    agent = Reinforce(
        settings.reinforce, Situation(spec, 1, settings.net, settings.reward, Hardware(), rng)
    )
    hidden, output = agent.policy.parameters()
    assert (hidden.shape, output.shape) == ((6400, 200), (1, 200))
    change = rng.choice([-1, 0, 1], (6, 6400), p=[0.01, 0.98, 0.01])
    action, advantage = rng.integers(2, size=6), rng.standard_normal(6)

    returns, parameters = rng.standard_normal(6), [hidden, output, agent._critic.weight]

    def plain_loss(first, second, baseline):
        units = np.maximum(change @ first, 0)
        up = 1 / (1 + np.exp(-units @ second[0]))
        entropy = -np.mean(up * np.log(up) + (1 - up) * np.log(1 - up))
        error = np.mean((units @ baseline[0] - returns) ** 2)
        others = (
            settings.reinforce.value_weight * error - settings.reinforce.entropy_weight * entropy
        )
        return others - np.mean(advantage * np.log(np.where(action == 0, up, 1 - up)))

    inputs = torch.tensor(127 * change, dtype=torch.int8).reshape(6, 1, 80, 80)
    agent.loss(inputs, *map(torch.tensor, (action, advantage, np.float32(returns)))).backward()
    weights = [parameter.detach().double().numpy() for parameter in parameters]
    for _ in range(5):
        nudges = [1e-7 * rng.standard_normal(each.shape) for each in weights]
        rise = plain_loss(*map(np.add, weights, nudges)) - plain_loss(*weights)
        slope = sum(map(np.vdot, (each.grad.numpy() for each in parameters), nudges))
        assert slope == pytest.approx(rise, rel=1e-3)


def test_td3_takes_the_lower_critic_and_delays_its_actor():
    probe = Probe("td3", controls=DIAL, delay=3)
    agent, obs = probe.agent, probe.shown([0, 1])
    for critic, value in zip(agent._target_critics.network, (5.0, 3.0), strict=True):
        critic.head.weight.zero_()
        critic.head.bias.fill_(value)
    sample = Sample(obs, None, np.float32([1, 2]), np.float32([0.5, 0]), obs, None)
    assert agent.targets(sample).tolist() == [2.5, 2]

    first = agent.actor.head.weight.clone()
    probe.learn(PROBES["reward by action"][0], steps=7)
    assert (agent.updates, torch.equal(agent.actor.head.weight, first)) == (2, True)
    agent.update(0.5)
    assert not torch.equal(agent.actor.head.weight, first)


@pytest.mark.parametrize("pull", [1, 0.15])
def test_noise_has_the_spread_and_memory_of_its_process(pull):
    noise = Noise(2000, 2, pull, np.random.default_rng(0))
    *_, before, after = (noise.draw(0.3).copy().ravel() for _ in range(50))
    assert after.std() == pytest.approx(0.3 / np.sqrt(1 - (1 - pull) ** 2), rel=0.05)
    assert np.corrcoef(before, after)[0, 1] == pytest.approx(1 - pull, abs=0.05)
    noise.release(np.ones(2000, bool))
    assert not noise.draw(0).any()
