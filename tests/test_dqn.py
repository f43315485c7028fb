"""The maths by hand, then probe games whose true values are known."""

import copy

import numpy as np
import pytest
import torch

from playlearn.agents.contract import RewardSettings
from playlearn.agents.dqn import DQN, DQNSettings
from playlearn.agents.exploration import Explorer
from playlearn.agents.optimiser import Optimiser
from playlearn.agents.returns import q_targets
from playlearn.core.errors import RunError, UserError
from playlearn.core.game import Spec, Step
from playlearn.core.settings import change
from playlearn.nets.encoders import Encoder
from playlearn.nets.heads import QNetwork
from playlearn.nets.settings import NetSettings

COPIES = 8
SLOTS, FRAMES = Spec((1, 5), "int8", 2), Spec((1, 10, 12), "uint8", 2)
NET = NetSettings(hidden=(16,), convolutions=((3, 4, 2),))
QUICK = DQNSettings(
    discount=0.8, advantage=0, replay=4000, warmup=64, batch=32, steps_per_update=8, epsilon_end=1,
    rate=0.01, average_blend=0.05,
)  # fmt: skip


def shown(states, spec):
    obs = np.zeros((len(states), np.prod(spec.shape)), spec.dtype)
    for row, state in zip(obs, states, strict=True):
        row[state::3] = 100
    return obs.reshape(-1, *spec.shape)


def agent_for(spec=SLOTS, net=NET, precision="float32", **changes):
    settings, rewards = change(QUICK, changes), RewardSettings(scale="raw")
    return DQN(settings, net, rewards, spec, COPIES, precision, np.random.default_rng(0))


def learn(rule, agent, spec=SLOTS, steps=400):
    """`rule` gives the reward, next state, terminated and truncated. Returns Q for states 0, 1."""
    rng = np.random.default_rng(1)
    states = rng.integers(2, size=COPIES)
    agent.begin(shown(states, spec))
    for step in range(steps):
        actions = agent.act(shown(states, spec), step / steps)
        agent.update(step / steps)
        reward, reached, over, cut = map(np.array, zip(*map(rule, states, actions), strict=True))
        states = np.where(over | cut, rng.integers(2, size=COPIES), reached)
        lost = np.zeros(COPIES, bool)
        agent.observe(
            actions, Step(shown(states, spec), reward, over, cut, lost, shown(reached, spec))
        )
    return agent.online(torch.from_numpy(shown([0, 1], spec))).detach().numpy()


PROBES = {
    "constant reward": (lambda s, a: (1.0, 2, True, False), [[1, 1], [1, 1]]),
    "reward by observation": (lambda s, a: (2.0 * s - 1, 2, True, False), [[-1, -1], [1, 1]]),
    "delayed reward": (lambda s, a: (1.0 * s, 1, s == 1, False), [[0.8, 0.8], [1, 1]]),
    "reward by action": (lambda s, a: (1.0 * a, 2, True, False), [[0, 1], [0, 1]]),
    "reward by both": (lambda s, a: (1.0 * (s == a), 2, True, False), [[1, 0], [0, 1]]),
    "time limit": (lambda s, a: (0.2, 1, False, s == 1), [[1, 1], [1, 1]]),
    # Bootstrapping from the next episode's start would give the first state some value.
    "final observation": (lambda s, a: (1.0 * s, 0, s == 1, s == 0), [[0, 0], [1, 1]]),
}


@pytest.mark.parametrize("spec", [SLOTS, FRAMES], ids=["slots", "cnn"])
@pytest.mark.parametrize("probe", PROBES)
def test_probe_games_reach_their_true_values(probe, spec):
    rule, values = PROBES[probe]
    assert learn(rule, agent_for(spec), spec) == pytest.approx(np.array(values), abs=0.06)


@pytest.mark.parametrize(
    "changes",
    [
        {"double": True},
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

    values = learn(rule, agent_for(n_step=1, **changes))
    assert values == pytest.approx(np.array([[0.8, 0], [0, 1]]), abs=0.08)


@pytest.mark.parametrize(("limit", "worse"), [(9, -1), (0.5, -0.25)])
def test_advantage_learning_widens_the_gap_and_keeps_the_best_value(limit, worse):
    values = learn(PROBES["reward by action"][0], agent_for(advantage=0.5, advantage_limit=limit))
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

    agent = agent_for(FRAMES, target_blend=1, target_interval=30)
    first = copy.deepcopy(agent.target)
    learn(PROBES["constant reward"][0], agent, FRAMES, steps=38)
    assert (agent.updates, same(agent.target, first), same(agent.online, first)) == (
        29,
        True,
        False,
    )
    agent.update(1.0)
    assert (agent.updates, same(agent.target, agent.online)) == (30, True)


def test_epsilon_falls_in_a_line_over_its_share_of_the_budget():
    agent = agent_for(epsilon_start=0.9, epsilon_end=0.1, epsilon_share=0.5)
    for progress, epsilon in [(0, 0.9), (0.25, 0.5), (0.8, 0.1)]:
        agent.act(shown([0] * COPIES, SLOTS), progress)
        assert agent.drain_statistics()["epsilon"] == pytest.approx(epsilon)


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


def test_a_non_finite_loss_stops_before_it_reaches_the_weights():
    agent = agent_for()
    with pytest.raises(RunError, match="loss became nan"):
        learn(lambda s, a: (np.nan, 2, True, False), agent)
    assert all(np.isfinite(array).all() for array in agent.policy_weights().values())


def descend(optimiser_step, network, steps):
    """Regression on inputs that are nearly copies of one another."""
    torch.manual_seed(0)
    inputs = torch.randn(64, 1) + 0.05 * torch.randn(64, 6)
    targets = 20 * (inputs[:, :2] - inputs[:, 2:4])
    for _ in range(steps):
        optimiser_step(loss := (network(inputs) - targets).square().mean())
    return loss.item()


def test_adam_matches_pytorch_and_soap_beats_it_on_correlated_inputs():
    torch.manual_seed(0)
    reference = torch.nn.Linear(6, 2)
    plain, rotated = copy.deepcopy(reference), copy.deepcopy(reference)
    adamw = torch.optim.AdamW(reference.parameters(), 0.2, (0.9, 0.99), 1e-7, weight_decay=0.001)
    descend(lambda loss: (adamw.zero_grad(), loss.backward(), adamw.step()), reference, 150)
    adam, soap = (
        Optimiser(plain, False, 0.001, torch.float32),
        Optimiser(rotated, True, 0.001, torch.float32),
    )
    adam_loss = descend(lambda loss: adam.step(loss, 0.2), plain, 150)
    assert torch.allclose(plain.weight, reference.weight, atol=1e-3)
    assert descend(lambda loss: soap.step(loss, 0.2), rotated, 150) < adam_loss / 3


def test_the_cnn_has_the_layers_asked_for():
    settings = NetSettings(
        hidden=(64,), layer_norm=False, leak=0.01, convolutions=((16, 6, 3), (16, 6, 3), (36, 4, 2))
    )
    network = QNetwork(Encoder(Spec((3, 84, 84), "uint8", 3), settings), 3, dueling=False)
    assert sum(parameter.numel() for parameter in network.parameters()) == 41_223
    pooled = Encoder(
        Spec((2, 21, 30), "uint8", 3), NetSettings(convolutions=((4, 3, 1),), max_pool=True)
    )
    assert pooled.dense[0].in_features == 4 * 10 * 14
    assert pooled(torch.zeros((5, 2, 21, 30), dtype=torch.uint8)).shape == (5, 128)
    with pytest.raises(UserError, match="Layer 2"):
        Encoder(Spec((1, 12, 12), "uint8", 3), NetSettings())
