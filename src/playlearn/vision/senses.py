"""From what the copies show to the network's input, with the short memory that this takes."""

import numpy as np
from numpy.typing import NDArray

from playlearn.core.controls import Controls
from playlearn.core.game import Array, State, Step
from playlearn.core.objects import COLUMNS, X, Y
from playlearn.vision.frames import half_change
from playlearn.vision.geometry import Guide
from playlearn.vision.shots import offer_shots
from playlearn.vision.sight import REMEMBERED_ACTIONS, Sight
from playlearn.vision.slots import fill_slots
from playlearn.vision.tabulation import no_tables, tabulate

Copies = NDArray[np.int64]


class Senses:
    """Training, evaluation and play all see through this class, so they cannot disagree.

    With `learn`, kinds that the survey missed are added to the sight's table.
    """

    def __init__(self, sight: Sight, controls: Controls, copies: int, learn: bool = False) -> None:
        self.sight = sight
        self._spec = sight.spec(controls)
        self._learn = learn
        self._guide = sight.aiming and Guide.of(sight.aiming)
        self._offered = controls.zeros(copies, sight.offers)
        self._everyone = np.arange(copies)
        self.obs = np.zeros((copies, *self._spec.shape), self._spec.dtype)
        # Each copy's last avatar, or its last frame.
        self._last = (
            np.zeros((copies, COLUMNS), np.float32)
            if sight.layout
            else np.zeros((copies, *self._spec.shape[1:]), np.uint8)
        )

    @property
    def scene(self) -> Array:
        """`obs` without the remembered actions."""
        layout = self.sight.layout
        return self.obs[..., : layout.features] if layout and not self.sight.tabular else self.obs

    def meaning(self, choices: Array) -> Array:
        """The actions that an agent's choices stand for."""
        return self._offered[self._everyone, choices] if self._guide else choices

    def start(self, seen: Array) -> Array:
        """Begin an episode in every copy. `seen` is features, object lists or small frames."""
        if self._guide:
            self.obs = np.zeros_like(self.obs)
            offer_shots(np.ascontiguousarray(seen), self._guide, self.obs, self._offered)
            return self.obs
        self.obs = (
            seen[:, None].copy() if self.sight.features else self._begin(seen, self._everyone)
        )
        return self.obs

    def follow(self, seen: Array, actions: Array) -> Array:
        """Take in what every copy shows after `actions`, within an episode."""
        if self.sight.features:
            return self.start(seen)
        self.obs = self._continue(seen, self._everyone, actions)
        return self.obs

    def advance(self, step: Step, actions: Array) -> Step:
        """`step` with its observations encoded, in arrays of their own."""
        ended = step.ended
        if self._guide or not ended.any():
            obs = self.follow(step.obs, actions)
            return step._replace(obs=obs, final_obs=obs)
        if self.sight.features:
            final_obs = np.where(ended[:, None], step.final_obs, step.obs)[:, None]
            return step._replace(obs=self.start(step.obs), final_obs=final_obs)
        over, playing = np.flatnonzero(ended), np.flatnonzero(~ended)
        final_obs = np.empty_like(self.obs)
        final_obs[playing] = self._continue(step.obs, playing, actions)
        final_obs[over] = self._continue(step.final_obs, over, actions)
        self.obs = final_obs.copy()
        self.obs[over] = self._begin(step.obs, over)
        return step._replace(obs=self.obs, final_obs=final_obs)

    def _begin(self, seen: Array, copies: Copies) -> Array:
        layout = self.sight.layout
        if layout:
            self._last[copies] = 0
            self._last[copies, X] = layout.left + layout.width / 2
            self._last[copies, Y] = layout.top + layout.height / 2
            return self._slots(seen, copies)
        self._last[copies] = seen[copies]
        return np.repeat(self._frames(seen, copies), self._spec.shape[0], axis=1)

    def _continue(self, seen: Array, copies: Copies, actions: Array) -> Array:
        if not self.sight.layout:
            return np.concatenate([self.obs[copies, 1:], self._frames(seen, copies)], axis=1)
        obs = self._slots(seen, copies)
        if self.sight.tabular:
            return obs
        count = self._spec.controls.count
        obs[:, 0, -REMEMBERED_ACTIONS * count : -count] = self.obs[
            copies, 0, (1 - REMEMBERED_ACTIONS) * count :
        ]
        obs[np.arange(len(copies)), 0, actions[copies] - count] = 127
        return obs

    def _slots(self, seen: Array, copies: Copies) -> Array:
        sight = self.sight
        if sight.tabular:
            tables = no_tables(len(copies), sight.settings.table_rows)
            tabulate(seen, copies, sight.kinds, sight.layout, tables)
            return tables.reshape(len(copies), *self._spec.shape)
        rows = np.zeros((len(copies), self._spec.shape[1]), np.int8)
        fill_slots(seen, copies, self._last, sight.kinds, sight.layout, self._learn, rows)
        return rows[:, None]

    def _frames(self, seen: Array, copies: Copies) -> Array:
        differ = self.sight.settings.difference
        frames: Array = half_change(seen, copies, self._last) if differ else seen[copies]
        return frames[:, None]

    def state_dict(self) -> State:
        return {"obs": self.obs, "last": self._last, "offered": self._offered}

    def load_state_dict(self, state: State) -> None:
        self.obs, self._last = state["obs"], state["last"]
        self._offered = state["offered"]
