"""The slingshot game as a source. Pymunk and pygame are imported only once it is played."""

import functools
import logging
import random
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from playlearn.adapters.contract import Copy, Needs, Outcome, Source
from playlearn.adapters.presets import preset_for
from playlearn.core.controls import Controls
from playlearn.core.errors import UserError
from playlearn.core.game import Array, Features
from playlearn.core.settings import Section, change
from playlearn.core.tables import COLUMNS, Aiming
from playlearn.games.slingshot.aim import CONTROLS, Pull
from playlearn.games.slingshot.kinds import Category
from playlearn.games.slingshot.observation import aiming_guide, observe
from playlearn.games.slingshot.rules import RULES
from playlearn.games.slingshot.scene import MAX_OBJECTS, Scene

if TYPE_CHECKING:
    from playlearn.games.slingshot.view import View

_SECONDS_A_SHOT = 6


class SlingshotOptions(Section, frozen=True, kw_only=True):
    levels: str = ""
    """A Science Birds XML file, or a folder of them. With none, levels are generated."""
    rules: Literal["auto", "original", "phyq"] = "auto"
    """For level files."""
    split: Literal["train", "test"] = "train"
    """For generated levels."""


@dataclass(frozen=True)
class ShootingSource(Source):
    """What `slingshot` shares with the real servers, so that a player of one can play the other."""

    changes: dict[str, Any] = field(default_factory=dict, kw_only=True)

    actions = ()
    controls = Controls(dials=len(CONTROLS))
    controls_can_be_wrong = False
    features = Features(MAX_OBJECTS * COLUMNS, categories=len(Category))
    # The bird drops beside the sling.
    idle_action = -1
    winnable = True

    @property
    def usual_obs(self) -> Literal["features"]:
        return "features"

    @property
    def aiming(self) -> Aiming:
        return aiming_guide()

    @property
    def rules(self) -> dict[str, object]:
        return {"controls": list(CONTROLS), "table": [MAX_OBJECTS, COLUMNS]}

    @property
    def options(self) -> dict[str, Any]:
        return self.changes


@dataclass(frozen=True)
class SlingshotSource(ShootingSource):
    name = title = "slingshot"
    decisions_per_second = 1 / _SECONDS_A_SHOT

    @property
    def preset(self) -> dict[str, object]:
        return preset_for(self.name)

    def configured(self, options: Mapping[str, Any]) -> Self:
        changes = dict(options)
        if levels := changes.get("levels"):
            # A run records its options, and may be resumed from another folder.
            changes["levels"] = str(Path(str(levels)).expanduser().resolve())
        source = replace(self, changes=changes)
        if not source._files and source._settings.rules == "original":
            raise UserError("game.rules is for game.levels. Generated levels follow Phy-Q's rules.")
        return source

    def level(self, seed: int) -> Scene:
        """The level of the episode with this seed."""
        from playlearn.games.slingshot.generator import generate

        files = self._files
        return files[seed % len(files)] if files else generate(seed, self._settings.split)

    def open(self, needs: Needs) -> "SlingshotCopy":
        return SlingshotCopy(self)

    def filmed(self) -> "_Filming":
        return _Filming(self)

    def play_with_mouse(self, seed: int | None) -> Iterator[str]:
        """On a display that has been started. Yields the controls, then each attempt's score."""
        from playlearn.games.slingshot.window import play_in_window

        first = random.randrange(2**32) if seed is None else seed
        yield "Drag to aim, let go to shoot, and click to tap. Escape quits."
        for score in play_in_window(lambda number: self.level(first + number)):
            yield f"Score: {score}"

    @functools.cached_property
    def _settings(self) -> SlingshotOptions:
        return change(SlingshotOptions(), self.changes, "game.")

    @functools.cached_property
    def _files(self) -> list[Scene]:
        if not self._settings.levels:
            return []
        from playlearn.games.slingshot.level_files import read_levels

        scenes, skipped = read_levels(Path(self._settings.levels), RULES.get(self._settings.rules))
        for reason in skipped:
            logging.getLogger("playlearn").warning("Skipped: %s", reason)
        return list(scenes.values())


class SlingshotCopy(Copy):
    """`scene` is the state. Any number of shots can be tried on it with `shot.shoot`."""

    def __init__(self, source: SlingshotSource, reel: deque[Iterator[Array]] | None = None) -> None:
        from playlearn.games.slingshot.shot import shoot

        self._source, self._shoot, self._reel = source, shoot, reel

    def reset(self, seed: int) -> None:
        self.scene = self._level = self._source.level(seed)
        self._view: View | None = None

    def step(self, action: list[float]) -> Outcome:
        before, pull = self.scene, Pull.from_action(action)
        if self._reel is not None:
            self._reel.append(self._camera().frames(before, pull))
        self.scene = after = self._shoot(before, pull)
        return Outcome(after.score - before.score, after.over, False, won=after.won)

    def features(self) -> Array:
        return observe(self.scene).ravel()

    def screen(self) -> Array:
        return self._camera().still(self.scene)

    def _camera(self) -> "View":
        from playlearn.games.slingshot.view import View

        self._view = self._view or View(self._level)
        return self._view


class _Filming(ShootingSource):
    """A slingshot game, played in this process, that shows what happens between decisions."""

    name, title = SlingshotSource.name, SlingshotSource.title
    decisions_per_second = SlingshotSource.decisions_per_second

    def __init__(self, source: SlingshotSource) -> None:
        super().__init__()
        self._source, self._reel = source, deque[Iterator[Array]]()

    def open(self, needs: Needs) -> SlingshotCopy:
        return SlingshotCopy(self._source, self._reel)

    @property
    def frames_per_second(self) -> float:
        from playlearn.games.slingshot.view import FRAMES_PER_SECOND

        return FRAMES_PER_SECOND

    def frames(
        self, pauses: Iterator[None], screen: Callable[[], Array], every: int = 1
    ) -> Iterator[Array]:
        for _ in chain(pauses, [None]):
            while self._reel:
                yield from islice(self._reel.popleft(), 0, None, every)
