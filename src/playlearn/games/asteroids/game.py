"""Asteroids as an arcade game: its options, and its compiled parts joined up."""

from collections.abc import Callable, Collection
from typing import Annotated, ClassVar, Literal

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from playlearn.core.game import Array
from playlearn.core.settings import Count, Section
from playlearn.games.asteroids import observations, rules
from playlearn.games.contract import Copies
from playlearn.games.raster import PICTURE_SHAPE


class AsteroidsOptions(Section, frozen=True):
    difficulty: Literal["normal", "hard"] = "normal"
    frame_skip: Annotated[int, Meta(ge=1, le=60)] = 4
    frame_limit: Count = 10_000
    controls: Literal["keys", "mouse"] = "keys"


class Asteroids:
    Options: ClassVar[type[Section]] = AsteroidsOptions
    actions: ClassVar[tuple[str, ...]] = ("left", "stay", "right")
    idle_action: ClassVar[int] = rules.STAY
    picture_shape: ClassVar[tuple[int, int, int]] = PICTURE_SHAPE
    frames_per_second: ClassVar[int] = rules.FRAMES_PER_SECOND
    won_by_surviving: ClassVar[bool] = False
    usual_obs: ClassVar[Literal["auto", "features"]] = "auto"
    feature_counts: ClassVar[tuple[int, ...]] = (observations.FEATURE_COUNT,)

    def __init__(self, options: AsteroidsOptions, copies: int) -> None:
        self.options = options
        self.state: Array = np.zeros(copies, rules.STATE)
        self.frames_per_step = options.frame_skip
        self.feature_count = observations.FEATURE_COUNT
        self._terms = rules.PACES[options.difficulty], options.frame_skip, options.frame_limit

    def reset(self, copies: Copies, seeds: NDArray[np.uint64]) -> None:
        rules.reset(self.state, copies, seeds)

    def step(
        self,
        copies: Copies,
        actions: NDArray[np.int64],
        reward: NDArray[np.float64],
        terminated: NDArray[np.bool_],
        truncated: NDArray[np.bool_],
    ) -> None:
        rules.step(self.state, copies, actions, reward, terminated, truncated, *self._terms)

    def features(self, copies: Copies, out: NDArray[np.float32]) -> None:
        observations.features(self.state, copies, out, self.options.frame_skip)

    def objects(self, copies: Copies, out: NDArray[np.float32]) -> None:
        observations.objects(self.state, copies, out)

    def picture(self, copies: Copies, out: NDArray[np.uint8]) -> None:
        observations.picture(self.state, copies, out)

    def painter(self) -> Callable[[int], NDArray[np.uint8]]:
        from playlearn.games.asteroids.view import View

        view = View(asteroid_speed=rules.PACES[self.options.difficulty][2])
        return lambda copy: view.paint(self.state[copy])

    def action_for(self, held: Collection[str]) -> int:
        if self.options.controls == "mouse":
            return rules.LEFT if "mouse" in held else rules.RIGHT
        return rules.STAY + ("right" in held) - ("left" in held)
