# ruff: noqa: C408
"""Tiny games whose true values are known, for any agent, controls and encoder."""

import numpy as np
import torch

from playlearn.agents.contract import Situation, Strategy
from playlearn.agents.registry import AGENTS
from playlearn.agents.rewards import RewardSettings
from playlearn.core.controls import Controls
from playlearn.core.game import Spec, Step
from playlearn.core.settings import change
from playlearn.nets.normaliser import Normaliser
from playlearn.nets.settings import Hardware, NetSettings
from playlearn.nets.weights import load_weights
from playlearn.runs.config import Settings

COPIES = 16
TWO, DIAL, SEVERAL = Controls((2,)), Controls(dials=1), Controls((2, 3))
NET = NetSettings(
    hidden=(16,), convolutions=((3, 4, 2),), embedding=4, attention_width=8, attention_steps=2
)
ENCODERS = {
    "slots": ((1, 5), "int8", None, NET),
    "cnn": ((1, 10, 12), "uint8", None, NET),
    "features": ((1, 5), "float32", None, NET),
    "picture and numbers": ((1, 2 + 6 * 8), "float32", (1, 6, 8), NET),
    "attention": ((1, 30), "float32", None, change(NET, {"encoder": "attention"})),
    "sparse": ((1, 3, 4), "int8", None, change(NET, {"convolutions": [], "sparse": True})),
}
REPLAYING = dict(
    discount=0.8, replay=4000, warmup=64, batch=32, steps_per_update=16, rate=0.01,
    average_blend=0.05, target_blend=0.3,
)  # fmt: skip
STEERING = REPLAYING | dict(actor_rate=0.01, noise_spread=1.0, n_step=1, smoothing=0.0)
QUICK = {
    "dqn": REPLAYING | dict(advantage=0, epsilon_end=1),
    "ddpg": STEERING,
    "td3": STEERING,
    "ppo": dict(discount=0.8, steps=64, batch=64, epochs=3, rate=0.01, optimiser="adam"),
    "reinforce": dict(discount=0.8, steps=32, rate=0.02, optimiser="adam"),
}

# A rule takes the state and a yes or no, and gives the reward, next state, terminated and
# truncated. Beside it are the true values [state][action].
PROBES = {
    "constant reward": (lambda s, a: (1.0, 2, True, False), [[1, 1], [1, 1]]),
    "reward by observation": (lambda s, a: (2.0 * s - 1, 2, True, False), [[-1, -1], [1, 1]]),
    "delayed reward": (lambda s, a: (1.0 * s, 1, s == 1, False), [[0.8, 0.8], [1, 1]]),
    "reward by action": (lambda s, a: (1.0 * a, 2, True, False), [[0, 1], [0, 1]]),
    "reward by both": (lambda s, a: (1.0 - abs(s - a), 2, True, False), [[1, 0], [0, 1]]),
    "time limit": (lambda s, a: (0.2, 1, False, s == 1), [[1, 1], [1, 1]]),
    # Bootstrapping from the next episode's start would give the first state some value.
    "final observation": (lambda s, a: (1.0 * s, 0, s == 1, s == 0), [[0, 0], [1, 1]]),
}


class Probe:
    def __init__(
        self, algo, encoder="slots", controls=TWO, precision="float32", net=None, scale="raw",
        device="cpu", **changes,
    ):  # fmt: skip
        shape, dtype, picture, usual_net = ENCODERS[encoder]
        self.spec, self.net = (
            Spec(shape, dtype, controls, picture, 3 * (encoder == "attention")),
            net or usual_net,
        )
        self.settings = change(getattr(Settings(), algo), QUICK[algo] | changes)
        rewards, rng = RewardSettings(scale=scale), np.random.default_rng(0)
        hardware = Hardware(precision, device=device)
        situation = Situation(self.spec, COPIES, self.net, rewards, hardware, rng)
        self.agent = AGENTS[algo](self.settings, situation)

    def shown(self, states):
        obs = np.zeros((3, np.prod(self.spec.shape)), self.spec.dtype)
        for state, row in enumerate(obs):
            if self.spec.categories:
                row[: 10 * state + 10] = np.tile(
                    [1, 1 + state, *range(state, state + 8)], state + 1
                )
            else:
                row[state::3] = 100
        return obs[np.asarray(states)].reshape(-1, *self.spec.shape)

    def as_yes(self, actions):
        """From 0 to 1. Of several choices, all must be their last for a full yes."""
        controls = self.spec.controls
        if controls.dials:
            return (actions[:, 0] + 1) / 2
        return (actions.reshape(len(actions), -1) + 1 == controls.choices).mean(axis=1)

    def learn(self, rule, steps=300):
        rng, agent = np.random.default_rng(1), self.agent
        states, lost = rng.integers(2, size=COPIES), np.zeros(COPIES, bool)
        agent.begin(self.shown(states))
        for step in range(steps):
            actions = agent.act(self.shown(states), step / steps)
            agent.update(step / steps)
            outcomes = map(rule, states.tolist(), self.as_yes(actions).tolist())
            reward, reached, over, cut = map(np.array, zip(*outcomes, strict=True))
            states = np.where(over | cut, rng.integers(2, size=COPIES), reached)
            step = Step(self.shown(states), reward, over, cut, lost, self.shown(reached))
            agent.observe(actions, step)
        return self

    def values(self):
        return self.agent.values(self.shown([0, 1]))

    def choices(self):
        """Of a policy built anew from the saved weights."""
        network = self.agent.network(self.spec, self.net, self.settings)
        strategy = Strategy(Normaliser(self.spec, self.net), network).eval()
        load_weights(strategy, self.agent.policy_weights())
        return self.as_yes(strategy(torch.from_numpy(self.shown([0, 1]))).detach().numpy())
