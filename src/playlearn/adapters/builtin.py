"""The built-in arcade games, whose copies all step in one compiled call."""

import functools
from collections import ChainMap
from collections.abc import Callable, Mapping
from copy import copy as shallow_copy
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from playlearn.adapters.arena import Arena
from playlearn.adapters.contract import Copy, Needs, Outcome, Source
from playlearn.adapters.presets import preset_for
from playlearn.core.game import Array, Features, Spec, State, Step
from playlearn.core.objects import COLUMNS, MAX_OBJECTS
from playlearn.core.settings import change
from playlearn.games.contract import Arcade, Copies
from playlearn.vision.sight import Sight


@dataclass(frozen=True)
class ArcadeSource(Source):
    game_name: str
    kind: type[Arcade]
    changes: dict[str, Any] = field(default_factory=dict)

    compiled = has_objects = True
    controls_can_be_wrong = False

    def build(self, copies: int) -> Arcade:
        return self.kind(change(self.kind.Options(), self.changes, "game."), copies)

    @functools.cached_property
    def _sample(self) -> Arcade:
        return self.build(1)

    @property
    def name(self) -> str:
        return self.game_name

    @property
    def title(self) -> str:
        return self.game_name

    @property
    def actions(self) -> tuple[str, ...]:
        return self.kind.actions

    @property
    def idle_action(self) -> int:
        return self.kind.idle_action

    @property
    def rules(self) -> dict[str, object]:
        return {"actions": list(self.actions)}

    @property
    def decisions_per_second(self) -> float:
        return self.kind.frames_per_second / self._sample.frames_per_step

    @property
    def features(self) -> Features:
        return Features(self._sample.feature_count)

    @property
    def usual_obs(self) -> Literal["auto", "features"]:
        return self.kind.usual_obs

    @property
    def winnable(self) -> bool:
        return self.kind.won_by_surviving

    @property
    def preset(self) -> dict[str, object]:
        variants = (f"{self.name} {name}={value}" for name, value in self.changes.items())
        return dict(ChainMap(*map(preset_for, variants), preset_for(self.name)))

    @property
    def options(self) -> dict[str, Any]:
        return self.changes

    def configured(self, options: Mapping[str, Any]) -> Self:
        source = replace(self, changes={name.lower(): value for name, value in options.items()})
        source.build(1)
        return source

    def open(self, needs: Needs) -> Copy:
        return Single(self)


class Fleet(Arena):
    """Shows the sight's view of the picture or, with none, what `needs` asks for."""

    def __init__(
        self, source: ArcadeSource, needs: Needs, sight: Sight | None = None, copies: int = 1
    ) -> None:
        self.copies, self._game = copies, source.build(copies)
        game, view = self._game, sight.view if sight else None
        self._views = [shallow_copy(view) for _ in range(copies)] if view else []
        self._show: Callable[[Copies, Array], None] = game.picture
        obs: Array
        shown: Array = np.zeros((copies, *game.picture_shape), np.uint8)
        if needs.features:
            # Harder settings append features, which a player that never saw them goes without.
            size = sight.features.size if sight and sight.features else game.feature_count
            rows = np.zeros((copies, max(size, game.feature_count)), np.float32)
            self._show, shown, obs = game.features, rows, rows[:, :size]
        elif needs.objects:
            self._show = game.objects
            obs = shown = np.zeros((copies, MAX_OBJECTS, COLUMNS), np.float32)
        else:
            obs = np.zeros((copies, *view.shape), view.dtype) if view else shown
        self._shown, self._everyone = shown, np.arange(copies)
        terminated, truncated, life_lost = np.zeros((3, copies), bool)
        won = truncated if game.won_by_surviving else None
        final_obs = np.zeros_like(obs)
        self._step = Step(obs, np.zeros(copies), terminated, truncated, life_lost, final_obs, won)
        self._spec = Spec(obs.shape[1:], obs.dtype.name, source.controls)
        self._seeder = np.random.default_rng(0)

    @property
    def spec(self) -> Spec:
        return self._spec

    def reset(self, seed: np.random.SeedSequence) -> Array:
        self._seeder = np.random.default_rng(seed)
        self._restart(self._everyone, self._seeder.bit_generator.random_raw(self.copies))
        return self._step.obs

    def start(self, seeds: list[int]) -> Array:
        self._restart(self._everyone, np.array(seeds, np.uint64))
        return self._step.obs

    def send(self, actions: Array, playing: NDArray[np.bool_] | None = None) -> None:
        self._spec.controls.check(actions)
        self._actions = np.array(actions, np.int64).reshape(self.copies)
        self._playing = self._everyone if playing is None else playing.nonzero()[0].copy()

    def receive(self) -> Step:
        step, playing = self._step, self._playing
        if len(playing) < self.copies:
            step.reward[:] = step.terminated[:] = step.truncated[:] = 0
        self._game.step(playing, self._actions, step.reward, step.terminated, step.truncated)
        self._look(playing, starting=False)
        if len(ended := np.flatnonzero(step.ended)):
            step.final_obs[ended] = step.obs[ended]
            self._restart(ended, self._seeder.bit_generator.random_raw(len(ended)))
        return step

    def _restart(self, copies: Copies, seeds: Array) -> None:
        self._game.reset(copies, seeds)
        self._look(copies, starting=True)

    def _look(self, copies: Copies, starting: bool) -> None:
        self._show(copies, self._shown)
        if self._views:
            for copy in copies.tolist():
                self._views[copy].see(self._shown[copy], self._step.obs[copy], starting)

    @functools.cached_property
    def _paint(self) -> Callable[[int], Array]:
        return self._game.painter()

    def screen(self) -> Array:
        return self._paint(0)

    def state_dict(self) -> State:
        return {
            "game": self._game.state.view(np.uint8),
            "seeder": self._seeder.bit_generator.state,
            "views": {str(copy): view.state_dict() for copy, view in enumerate(self._views)},
        }

    def load_state_dict(self, state: State) -> None:
        self._game.state.view(np.uint8)[:] = state["game"]
        self._seeder.bit_generator.state = state["seeder"]
        for copy, view in enumerate(self._views):
            view.load_state_dict(state["views"][str(copy)])


class Single(Copy):
    """One copy, for a survey of the game or a person."""

    def __init__(self, source: ArcadeSource) -> None:
        self.game, self._only = source.build(1), np.arange(1)

    def reset(self, seed: int) -> None:
        self.game.reset(self._only, np.array([seed], np.uint64))

    def step(self, action: int) -> Outcome:
        reward, terminated, truncated = np.zeros(1), np.zeros(1, bool), np.zeros(1, bool)
        self.game.step(self._only, np.array([action]), reward, terminated, truncated)
        return Outcome(reward.item(), terminated.item(), truncated.item())

    def screen(self) -> Array:
        return self._shown(self.game.picture, self.game.picture_shape, "uint8")

    def objects(self) -> Array:
        return self._shown(self.game.objects, (MAX_OBJECTS, COLUMNS), "float32")

    def features(self) -> Array:
        return self._shown(self.game.features, (self.game.feature_count,), "float32")

    def _shown(
        self, show: Callable[[Copies, Array], None], shape: tuple[int, ...], dtype: str
    ) -> Array:
        rows = np.zeros((1, *shape), dtype)
        show(self._only, rows)
        return rows.reshape(shape)
