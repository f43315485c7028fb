"""Are an agent's values true? What it predicts, beside the discounted return that follows."""

import numpy as np

from playlearn.agents.contract import Agent
from playlearn.agents.rollout import horizon
from playlearn.core.game import Array, State, Step

WINDOW = 50
# A return this small beside the window's rewards and predictions makes the ratio mere noise.
_NEAR_ZERO = 0.05


class _Audit:
    """Follows one copy through `length` predictions, and on until their returns are known.

    A return ends where the learner's does. Past a time limit, and past the point where the
    discount has fallen to 1%, the agent's own value stands in for the rest.
    """

    def __init__(self, agent: Agent, length: int) -> None:
        self._agent, self._length = agent, length
        self._longest = length + horizon(agent.discount)
        self.copy: int | None = None
        self._clear()

    def _clear(self) -> None:
        self._seen: list[Array] = []
        self._steps, self._predicted, self._realised = 0, 0.0, 0.0
        # The sum of the discounts from each open prediction to now.
        self._weight = 0.0

    def begin(self, copy: int, obs: Array) -> None:
        self._clear()
        self.copy = copy
        self._predict(obs[copy])

    def _predict(self, obs: Array) -> None:
        self._seen.append(obs.copy())
        self._weight += 1
        if len(self._seen) == self._length:
            self._predicted, self._seen = self._value(np.stack(self._seen)), []

    def _value(self, obs: Array) -> float:
        values = self._agent.values(obs)
        assert values is not None
        return float(values.sum())

    def observe(self, reward: float, terminal: bool, step: Step) -> tuple[float, float] | None:
        """The mean prediction and the mean return, once both are known."""
        copy = self.copy
        self._steps += 1
        self._realised += self._weight * reward
        self._weight *= 0 if terminal else self._agent.discount
        if self._weight and (step.truncated[copy] or self._steps >= self._longest):
            self._realised += self._weight * self._value(step.final_obs[copy][None])
            self._weight = 0
        if self._steps < self._length:
            self._predict(step.obs[copy])
        elif not self._weight:
            self.copy = None
            return self._predicted / self._length, self._realised / self._length
        return None

    def state_dict(self) -> State:
        numbers = [self.copy, self._steps, self._predicted, self._realised, self._weight]
        return {"numbers": numbers, "seen": np.array(self._seen)}

    def load_state_dict(self, state: State) -> None:
        self.copy, self._steps, self._predicted, self._realised, self._weight = state["numbers"]
        self._seen = list(state["seen"])


class Honesty:
    """One audit runs through windows of play, and another takes the start of each game it can."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._audits = {"value": _Audit(agent, WINDOW), "start": _Audit(agent, 1)}
        self._found: dict[str, list[list[float]]] = {name: [] for name in self._audits}
        self._has_values = False

    def begin(self, obs: Array) -> None:
        self._has_values = self._agent.values(obs[:1]) is not None
        for audit in self._audits.values() if self._has_values else ():
            audit.begin(0, obs)

    def observe(self, step: Step) -> None:
        """`step` is as the agent saw it."""
        if not self._has_values:
            return
        reward, terminal = self._agent.last_feedback
        for name, audit in self._audits.items():
            copy = audit.copy
            if copy is not None and (
                pair := audit.observe(reward.item(copy), terminal[copy], step)
            ):
                self._found[name].append(list(pair))
        running, starts = self._audits.values()
        if running.copy is None:
            running.begin(0, step.obs)
        if starts.copy is None and (ended := step.ended).any():
            starts.begin(int(ended.argmax()), step.obs)

    def drain_statistics(self) -> dict[str, float]:
        """Means over the audits that have closed since the last call."""
        statistics: dict[str, float] = {}
        for name, pairs in self._found.items():
            if pairs:
                predicted, realised = np.mean(pairs, axis=0).tolist()
                statistics |= {f"{name}_predicted": predicted, f"{name}_realised": realised}
                scale = max(np.abs(pairs).mean(), 1e-9)
                if name == "value" and abs(realised) > _NEAR_ZERO * scale:
                    statistics["value_ratio"] = predicted / realised
                pairs.clear()
        return statistics

    def state_dict(self) -> State:
        audits = {name: audit.state_dict() for name, audit in self._audits.items()}
        return audits | {"found": self._found, "has_values": self._has_values}

    def load_state_dict(self, state: State) -> None:
        self._found, self._has_values = state["found"], state["has_values"]
        for name, audit in self._audits.items():
            audit.load_state_dict(state[name])
