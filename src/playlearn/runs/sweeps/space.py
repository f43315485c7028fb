"""The settings that a sweep may try, checked against its game before anything trains."""

import itertools
import math
import operator
import pickle
from collections.abc import Iterator
from pathlib import Path

import cloudpickle

from playlearn.adapters.contract import Source
from playlearn.adapters.registry import GameArgument, find_game
from playlearn.agents.registry import AGENTS
from playlearn.core.errors import UserError
from playlearn.nets.devices import require_device
from playlearn.runs.config import Settings
from playlearn.runs.layers import layer_settings
from playlearn.runs.sweeps.axes import Axis, Span, parse_axis
from playlearn.runs.sweeps.definition import MOST_RUNS, Definition, Values
from playlearn.runs.sweeps.messages import Job, Needs


class Space:
    def __init__(self, definition: Definition, game: GameArgument) -> None:
        self.definition, self._game = definition, game
        self._sources: dict[str, Source] = {}
        self.axes = {name: parse_axis(name, text) for name, text in definition.vary.items()}
        self._require_sense()
        self._first = {name: axis.values[0] for name, axis in self.axes.items()}
        self.axes = {name: self._typed(name, axis) for name, axis in self.axes.items()}
        self.source = self._source(self._first)
        self.needs = self._check()

    @property
    def size(self) -> int:
        """How many sets of values will be tried, at most."""
        counts = (len(axis.values) for axis in self.axes.values())
        return self.definition.effort.trials or math.prod(counts)

    def grid(self) -> Iterator[Values]:
        for values in itertools.product(*(axis.values for axis in self.axes.values())):
            yield dict(zip(self.axes, values, strict=True))

    def job(self, values: Values, seed: int, folder: Path, watched: bool) -> Job:
        recipe, wishes = self.definition.layers(values)
        settings = wishes.settings | {"seed": seed}
        return Job(self._packed(self._source(values)), recipe, settings, folder, watched)

    def _packed(self, source: Source) -> bytes:
        try:
            return bytes(cloudpickle.dumps((source, self._game if callable(self._game) else None)))
        except (pickle.PicklingError, TypeError, AttributeError, RuntimeError) as error:
            raise UserError(
                f"The function that builds the game cannot be sent to another process ({error}). "
                "Let it create everything that it needs by itself."
            ) from None

    def _source(self, values: Values) -> Source:
        options = self.definition.layers(values)[1].game_options
        if repr(options) not in self._sources:
            self._sources[repr(options)] = find_game(self._game, options)
        return self._sources[repr(options)]

    def _settings(self, values: Values) -> list[Settings]:
        """For each way in which the agent may turn out to see the game."""
        source, (recipe, (wishes, _)) = self._source(values), self.definition.layers(values)
        obs = str((recipe | wishes).get("obs", "auto"))
        obs = source.usual_obs if obs == "auto" else obs
        ways = ("objects", "pixels") if obs == "auto" else (obs,)
        return [layer_settings(way, source.controls, source.preset, recipe, wishes) for way in ways]

    def _require_sense(self) -> None:
        effort = self.definition.effort
        if not self.axes and (effort.trials or effort.seeds == 1):
            raise UserError(
                "There is nothing to sweep. Add --vary KEY=A,B,C, or --seeds N without --trials."
            )
        for name, axis in self.axes.items():
            if name == "seed":
                raise UserError("Use --seeds N for several seeds, and --seed for the first.")
            if name in self.definition.changes:
                raise UserError(f"{name} is both set and varied. Do one or the other.")
            if isinstance(axis, Span) and not effort.trials:
                raise UserError(f"{name} has a range. Add --trials N to search it, or list values.")
        if (runs := self.size * effort.seeds) > MOST_RUNS:
            raise UserError(
                f"That is {runs:,} runs, and a sweep has {MOST_RUNS:,} at most. "
                "Try fewer values or seeds, or search with --trials N."
            )

    def _typed(self, name: str, axis: Axis) -> Axis:
        """0..1 means all numbers between for a share, and 1e3..1e5 whole ones for a count."""
        if not isinstance(axis, Span):
            return axis
        if name.startswith("game."):
            kind = int if type(axis.low) is type(axis.high) is int else float
        else:
            ends = [self._settings(self._first | {name: end})[0] for end in axis.values]
            kind = type(operator.attrgetter(name)(ends[0]))
        if kind not in (int, float):
            raise UserError(f"{name} is not a number, so it has no range. List its values.")
        return Span(kind(axis.low), kind(axis.high), axis.log)

    def _check(self) -> Needs:
        """Refuse any value that a run would, and find what the hungriest run needs."""
        self._packed(self.source)
        alone = (
            self._first | {name: value} for name, axis in self.axes.items() for value in axis.values
        )
        tried = alone if self.definition.effort.trials else self.grid()
        settings = [each for values in tried for each in self._settings(values)]
        algos = sorted({each.algo for each in settings})
        for name in self.axes:
            if (section := name.partition(".")[0]) in AGENTS and section not in algos:
                raise UserError(
                    f"Varying {name} would change nothing, as this game trains with "
                    f"{' or '.join(algos)}. Add --algo {section}, or vary a setting of {algos[0]}."
                )
        if self.definition.effort.ray and any(each.offline for each in settings):
            raise UserError("Kept transitions do not travel to a cluster. Sweep without --ray.")
        if not self.definition.effort.ray:
            for device in {each.device for each in settings}:
                require_device(device)
        cores = max((each.threads or 1) + (each.workers or 0) for each in settings)
        return Needs(cores, any(each.device == "cuda" for each in settings))
