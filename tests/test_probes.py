"""Every algorithm, with every encoder that fits, learns the probes' true values and actions."""

import numpy as np
import pytest
from probes import DIAL, ENCODERS, PROBES, SEVERAL, TWO, Probe

from playlearn.core.errors import RunError

PLAYERS = [
    ("dqn", TWO), ("ppo", TWO), ("ppo", DIAL), ("reinforce", TWO), ("reinforce", DIAL),
    ("ddpg", DIAL), ("td3", DIAL),
]  # fmt: skip
CASES = [
    pytest.param(algo, controls, encoder, id=f"{algo}-{controls.kind}-{encoder}")
    for algo, controls in PLAYERS
    for encoder in ENCODERS
    if encoder != "sparse" or algo not in ("ddpg", "td3")
]


@pytest.mark.parametrize(("algo", "controls", "encoder"), CASES)
@pytest.mark.parametrize("name", PROBES)
def test_probe_games(name, algo, controls, encoder):
    rule, true_values = PROBES[name]
    probe = Probe(algo, encoder, controls).learn(rule, steps=200)
    assert probe.values() == pytest.approx(np.max(true_values, axis=1), abs=0.1)
    if name in ("reward by action", "reward by both"):
        assert probe.choices() == pytest.approx(np.argmax(true_values, axis=1), abs=0.1)


@pytest.mark.parametrize("algo", ["ppo", "reinforce"])
@pytest.mark.parametrize("critic", ["separate", "shared", "none"])
def test_several_choices_are_learnt_with_any_critic(algo, critic):
    probe = Probe(algo, controls=SEVERAL, critic=critic).learn(PROBES["reward by both"][0])
    assert probe.choices().tolist() == [0, 1]
    assert probe.values() == (None if critic == "none" else pytest.approx([1, 1], abs=0.1))


@pytest.mark.parametrize(("algo", "controls"), PLAYERS)
@pytest.mark.parametrize("size", [1e-4, 1e5])
def test_rewards_of_any_size_are_learnt_and_valued_in_their_own_units(algo, controls, size):
    def rule(state, action):
        return size * (1 - abs(state - action)), 2, True, False

    probe = Probe(algo, "features", controls, scale="spread").learn(rule)
    assert probe.values() / size == pytest.approx([1, 1], abs=0.1)
    assert probe.choices() == pytest.approx([0, 1], abs=0.1)


@pytest.mark.parametrize(("algo", "controls"), PLAYERS)
def test_a_non_finite_loss_stops_before_it_reaches_the_weights(algo, controls):
    probe = Probe(algo, controls=controls)
    with pytest.raises(RunError, match="loss became nan"):
        probe.learn(lambda s, a: (np.nan, 2, True, False))
    assert all(np.isfinite(array).all() for array in probe.agent.policy_weights().values())


@pytest.mark.parametrize("algo", ["ddpg", "td3"])
@pytest.mark.parametrize("encoder", ["cnn", "attention"])
@pytest.mark.parametrize("name", ["reward by both", "time limit"])
def test_an_encoder_shared_by_actor_and_critic_learns(name, encoder, algo):
    rule, true_values = PROBES[name]
    probe = Probe(algo, encoder, DIAL, shared_encoder=True).learn(rule)
    assert probe.values() == pytest.approx(np.max(true_values, axis=1), abs=0.1)
