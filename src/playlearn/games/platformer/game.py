"""The platformer as an arcade game: its options, and its compiled parts joined up."""

from collections.abc import Callable, Collection
from typing import Annotated, ClassVar, Literal

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from playlearn.core.game import Array
from playlearn.core.settings import Count, Section, Share
from playlearn.games.contract import Copies
from playlearn.games.platformer import level, observations, rules
from playlearn.games.raster import PICTURE_SHAPE


class PlatformerOptions(Section, frozen=True):
    difficulty: Literal["normal", "hard"] = "normal"
    # The first platform carries an idle player over the line in frame 272.
    idle_frames: Annotated[int, Meta(ge=0, le=200)] = 30
    step_limit: Count = 2_000
    spike_chance: Share = 0.4


class Platformer:
    Options: ClassVar[type[Section]] = PlatformerOptions
    actions: ClassVar[tuple[str, ...]] = ("left", "right", "jump", "nothing")
    idle_action: ClassVar[int] = rules.NOTHING
    picture_shape: ClassVar[tuple[int, int, int]] = PICTURE_SHAPE
    frames_per_second: ClassVar[int] = 60
    won_by_surviving: ClassVar[bool] = True
    usual_obs: ClassVar[Literal["auto", "features"]] = "features"
    feature_counts: ClassVar[tuple[int, ...]] = (
        observations.NORMAL_FEATURE_COUNT,
        observations.HARD_FEATURE_COUNT,
    )

    def __init__(self, options: PlatformerOptions, copies: int) -> None:
        self.options = options
        self.state: Array = np.zeros(copies, level.STATE)
        self.frames_per_step = 1
        self._hard = options.difficulty == "hard"
        self.feature_count = self.feature_counts[self._hard]
        self._terrain = self._hard, float(options.spike_chance)

    def reset(self, copies: Copies, seeds: NDArray[np.uint64]) -> None:
        self.state[copies] = level.OPENING
        rules.start(self.state, copies, seeds, *self._terrain, self.options.idle_frames)

    def step(
        self,
        copies: Copies,
        actions: NDArray[np.int64],
        reward: NDArray[np.float64],
        terminated: NDArray[np.bool_],
        truncated: NDArray[np.bool_],
    ) -> None:
        terms = *self._terrain, self.options.step_limit
        rules.step(self.state, copies, actions, reward, terminated, truncated, *terms)

    def features(self, copies: Copies, out: NDArray[np.float32]) -> None:
        observations.features(self.state, copies, out)
        if self._hard:
            observations.hard_features(self.state, copies, out)

    def objects(self, copies: Copies, out: NDArray[np.float32]) -> None:
        observations.objects(self.state, copies, out)

    def picture(self, copies: Copies, out: NDArray[np.uint8]) -> None:
        observations.picture(self.state, copies, out)

    def painter(self) -> Callable[[int], NDArray[np.uint8]]:
        from playlearn.games.platformer.view import View

        view = View(self.options.step_limit)
        return lambda copy: view.paint(self.state[copy])

    def action_for(self, held: Collection[str]) -> int:
        """There is one action a frame, so a jump key gives way to steering once in the air."""
        sideways = ("right" in held) - ("left" in held)
        if ("up" in held or "space" in held) and (self.state[0]["standing"] or not sideways):
            return rules.JUMP
        return (rules.LEFT, rules.NOTHING, rules.RIGHT)[sideways + 1]
