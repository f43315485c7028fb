"""Gymnasium's spaces as plain data, which translates observations and actions with no game."""

import functools
import math
import operator
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Self

import msgspec
import numpy as np
from gymnasium import Space, spaces

from playlearn.core.controls import Controls
from playlearn.core.errors import UserError
from playlearn.core.game import Array, Features, Picture

MOST_FEATURES = 2_000_000
MOST_ACTIONS = 30_000
_LEAST_PICTURE_SIDE = 20
_MOST_CHANNELS = 16

Path = tuple[str | int, ...]


class Part(msgspec.Struct, frozen=True, omit_defaults=True, dict=True):
    """One array in an observation, found by following `path` through dicts and tuples.

    Choices have `sizes` and `starts`. A picture has the level that is `brightest`, and `rows`, the
    axis of its height. Its width comes next, and all other axes are channels.
    """

    path: Path
    shape: tuple[int, ...]
    starts: tuple[int, ...] = ()
    sizes: tuple[int, ...] = ()
    # Not 0.0: msgspec tells a default by identity, which a pickled float loses.
    brightest: float | None = None
    rows: int = 0
    is_bytes: bool = False

    @property
    def size(self) -> int:
        return sum(self.sizes) or math.prod(self.shape)

    @property
    def picture(self) -> Picture | None:
        if not self.brightest:
            return None
        height, width = self.shape[self.rows : self.rows + 2]
        return self.size // (height * width), height, width

    def values(self, observation: Any) -> Array:
        found = functools.reduce(operator.getitem, self.path, observation)
        values = np.asarray(found).reshape(self.shape)
        if self.sizes:
            chosen = values.ravel() - self.starts
            if (chosen.astype(np.uint64) >= self.sizes).any():
                raise ValueError(f"{found} is out of range")
            hot = np.zeros(self.size, np.float32)
            hot[np.cumsum(self.sizes) - self.sizes + chosen.astype(int)] = 1
            return hot
        if not self.brightest:
            return values.ravel()
        if not self.is_bytes:
            if not np.isfinite(values).all():
                raise ValueError("its picture has a value that is not finite")
            values = np.rint(255 * (values / self.brightest).clip(0, 1))
        return np.moveaxis(values, (self.rows, self.rows + 1), (-2, -1)).ravel()


class Observations(msgspec.Struct, frozen=True, dict=True):
    """Choices become one-hot. The largest picture comes last and the rest count as numbers."""

    parts: tuple[Part, ...]

    @classmethod
    def of(cls, space: Space[Any]) -> Self:
        parts = sorted(_parts(space, ()), key=lambda part: part.size if part.picture else 0)
        size = sum(part.size for part in parts)
        if not 0 < size <= MOST_FEATURES:
            raise UserError(
                f"The observation space has {size:,} values, and playlearn takes from 1 to "
                f"{MOST_FEATURES:,}. Wrap the environment to change that."
            )
        return cls(tuple(parts))

    @functools.cached_property
    def features(self) -> Features:
        return Features(sum(part.size for part in self.parts), self.parts[-1].picture)

    @functools.cached_property
    def is_screen(self) -> bool:
        """Whether an observation is just one grey or RGB picture of bytes."""
        part = self.parts[0]
        alone = len(self.parts) == 1 and not part.path and part.is_bytes and not part.rows
        return alone and part.shape[2:] in ((), (1,), (3,))

    @functools.cached_property
    def _vector(self) -> tuple[int, ...] | None:
        """The shape, if observations are already rows of numbers."""
        shape = (self.features.size,)
        return shape if self.parts == (Part((), shape),) else None

    def to_features(self, observation: Any) -> Array:
        """Raises ValueError, TypeError or LookupError if it does not fit."""
        if (
            self._vector
            and isinstance(observation, np.ndarray)
            and observation.shape == self._vector
        ):
            return observation
        if len(self.parts) == 1:
            return self.parts[0].values(observation)
        return np.concatenate([part.values(observation) for part in self.parts])

    def to_screen(self, observation: Any) -> Array:
        shape = self.parts[0].shape
        levels = np.asarray(observation, np.uint8).reshape(*shape[:2], -1)
        return np.array(np.broadcast_to(levels, (*shape[:2], 3)), order="C")


def _parts(space: Space[Any], path: Path) -> Iterator[Part]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        inner = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
        for key, subspace in inner:
            yield from _parts(subspace, (*path, key))
    elif isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        yield Part(path, space.shape or (), *_ranges(space))
    elif isinstance(space, spaces.MultiBinary):
        yield Part(path, space.shape)
    elif isinstance(space, spaces.Box):
        yield _box_part(space, path)
    else:
        raise UserError(
            f"The observation space has a {type(space).__name__}, which playlearn cannot read. "
            "It takes Box, Discrete, MultiDiscrete and MultiBinary, alone or in Dict and Tuple."
        )


def _ranges(space: Any) -> tuple[tuple[int, ...], tuple[int, ...]]:
    sizes = space.n if isinstance(space, spaces.Discrete) else space.nvec
    return tuple(np.ravel(space.start).tolist()), tuple(np.ravel(sizes).tolist())


def _box_part(box: spaces.Box, path: Path) -> Part:
    """A picture has two long sides, few channels, and levels from 0 to at most 255."""
    shape, brightest = box.shape, float(box.high.max(initial=0))
    sides = [min(pair) for pair in pairwise(shape)]
    if sides and box.low.min(initial=0) >= 0 and 0 < brightest <= 255:
        rows = int(np.argmax(sides))
        channels = math.prod(shape[:rows] + shape[rows + 2 :])
        if sides[rows] >= _LEAST_PICTURE_SIDE and channels <= _MOST_CHANNELS:
            is_bytes = bool(box.dtype == np.uint8 and brightest == 255)
            return Part(path, shape, brightest=brightest, rows=rows, is_bytes=is_bytes)
    return Part(path, shape)


class Actions(msgspec.Struct, frozen=True, dict=True, omit_defaults=True):
    """Choices with `sizes` that begin at `low`, or else dials from `low` to `high`."""

    shape: tuple[int, ...]
    dtype: str
    low: tuple[float, ...]
    high: tuple[float, ...] = ()
    sizes: tuple[int, ...] = ()

    @classmethod
    def of(cls, space: Space[Any]) -> Self:
        shape, dtype = space.shape or (), str(space.dtype)
        count = math.prod(shape)
        if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
            starts, sizes = _ranges(space)
            actions = cls(shape, dtype, tuple(map(float, starts)), sizes=sizes)
        elif isinstance(space, spaces.MultiBinary):
            actions = cls(shape, dtype, (0.0,) * count, sizes=(2,) * count)
        elif not (isinstance(space, spaces.Box) and dtype.startswith("float")):
            raise UserError(
                f"The action space is {space}, which playlearn cannot play. It takes Discrete, "
                "MultiDiscrete, MultiBinary or a Box of floats."
            )
        elif not space.is_bounded():
            raise UserError(
                f"The action space {space} is unbounded. Give it a finite low and high."
            )
        else:
            low, high = (tuple(bound.ravel().tolist()) for bound in (space.low, space.high))
            actions = cls(shape, dtype, low, high)
        if not 0 < count * max(actions.sizes, default=1) <= MOST_ACTIONS:
            raise UserError(f"playlearn takes from 1 to {MOST_ACTIONS:,} actions, unlike {space}.")
        return actions

    @property
    def controls(self) -> Controls:
        return Controls(self.sizes, len(self.high))

    @functools.cached_property
    def _bounds(self) -> list[tuple[float, float]]:
        return list(zip(self.low, self.high, strict=True))

    def to_game(self, action: Any) -> Any:
        """The environment's own action for an int or a list."""
        if self.high:
            action = [
                min(high, low + (high - low) * (dial + 1) / 2)
                for dial, (low, high) in zip(action, self._bounds, strict=True)
            ]
        elif not self.shape:
            return action + int(self.low[0])
        else:
            action = np.add(action, self.low)
        return np.array(action, self.dtype).reshape(self.shape)

    def from_game(self, action: Any) -> Array:
        """The inverse of `to_game`."""
        offsets = np.ravel(action) - self.low
        if not self.high:
            return offsets.astype(np.int64).reshape(self.controls.shape)
        widths = np.maximum(np.subtract(self.high, self.low), np.finfo(float).tiny)
        return (2 * offsets / widths - 1).clip(-1, 1)


class Spaces(msgspec.Struct, frozen=True):
    observations: Observations
    actions: Actions

    def to_rules(self) -> dict[str, object]:
        return {
            "observation_space": msgspec.json.encode(self.observations).decode(),
            "action_space": msgspec.json.encode(self.actions).decode(),
        }

    @classmethod
    def from_rules(cls, rules: dict[str, Any]) -> Self | None:
        """None for a game that is not a Gymnasium environment."""
        if "action_space" not in rules:
            return None
        return cls(
            msgspec.json.decode(rules["observation_space"], type=Observations),
            msgspec.json.decode(rules["action_space"], type=Actions),
        )
