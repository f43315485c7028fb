"""Atari games under the rules of Gymnasium's `ALE/<Game>-v5`."""

import functools
import random
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from playlearn.adapters.contract import Copy, Needs, Outcome, Source
from playlearn.adapters.palette import PaletteScreen
from playlearn.adapters.presets import preset_for
from playlearn.core.errors import require_extra, unknown

if TYPE_CHECKING:
    from ale_py import ALEInterface

FRAME_SKIP = 4
STICKY = 0.25
MAX_FRAMES = 108_000
# Some games begin differently from one reset to the next, so episodes draw from this many starts.
_STARTS = 8


def atari_games() -> dict[str, str]:
    """ROM names by the game's name in Gymnasium, such as "MsPacman"."""
    require_extra("atari", "Atari", "ale_py")
    import ale_py  # noqa: F401  (registers the games)
    import gymnasium

    return {
        spec.name: spec.kwargs["game"]
        for spec in gymnasium.registry.values()
        if spec.namespace == "ALE"
    }


def find_atari(name: str) -> "AtariSource":
    """The game called `name`, in any letter case and with or without separators."""
    games = atari_games()
    plain = "".join(filter(str.isalnum, name.lower()))
    for title, rom in games.items():
        if title.lower() == plain:
            return AtariSource(title, rom)
    raise unknown("Atari game", name, games)


def _load(rom: str) -> "ALEInterface":
    from ale_py import ALEInterface, LoggerMode, roms

    ALEInterface.setLoggerMode(LoggerMode.Error)
    ale = ALEInterface()
    ale.setInt("random_seed", 0)
    ale.setInt("max_num_frames_per_episode", MAX_FRAMES)
    # Sticky actions are drawn here instead, since reseeding the emulator means reloading the ROM.
    ale.setFloat("repeat_action_probability", 0.0)
    ale.loadROM(str(roms.get_rom_path(rom)))
    return ale


@dataclass(frozen=True)
class AtariSource(Source):
    game: str
    rom: str
    decisions_per_second = 60 / FRAME_SKIP

    @property
    def name(self) -> str:
        return f"atari:{self.game}"

    @property
    def title(self) -> str:
        return self.rom

    @functools.cached_property
    def actions(self) -> tuple[str, ...]:
        return tuple(action.name.lower() for action in _load(self.rom).getMinimalActionSet())

    @property
    def rules(self) -> dict[str, object]:
        return {"actions": list(self.actions), "frame_skip": FRAME_SKIP, "rom": self.rom}

    @property
    def preset(self) -> dict[str, object]:
        return preset_for(self.name)

    def open(self, needs: Needs) -> "AtariCopy":
        return AtariCopy(self.rom)


class AtariCopy(Copy):
    def __init__(self, rom: str) -> None:
        self._ale = ale = _load(rom)
        self._actions = ale.getMinimalActionSet()
        self._screen = PaletteScreen(ale.getScreenDims(), ale.getScreen, ale.getScreenRGB)
        self._starts = [ale.cloneState(include_rng=True)]
        self._random = random.Random()
        self._held = self._actions[0]

    def reset(self, seed: int) -> None:
        from ale_py import Action

        self._random.seed(seed)
        start = self._random.randrange(_STARTS)
        while len(self._starts) <= start:
            self._ale.restoreState(self._starts[-1])
            self._ale.reset_game()
            self._starts.append(self._ale.cloneState(include_rng=True))
        self._ale.restoreState(self._starts[start])
        self._ale.reset_game()
        self._held = Action.NOOP

    def step(self, action: int) -> Outcome:
        ale, wanted = self._ale, self._actions[action]
        lives, reward = ale.lives(), 0
        for _ in range(FRAME_SKIP):
            if self._random.random() >= STICKY:
                self._held = wanted
            reward += ale.act(self._held, 1.0)
        over = ale.game_over(with_truncation=False)
        return Outcome(reward, over, ale.game_truncated(), ale.lives() < lives)

    def screen(self) -> NDArray[np.uint8]:
        return self._screen.read()
