"""The messages of the three dialects."""

import struct
from enum import IntEnum
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from playlearn.adapters.aibirds.options import Dialect, ServerOptions
from playlearn.adapters.aibirds.wire import Wire

Pixel = tuple[int, int]

_TRAINING = 1
_LONGEST_SIDE = 4096
_MOST_LEVELS = 10_000_000
_MOST_JSON_BYTES = 8_000_000
_JSON_TRAILER_BYTES = 5
_NEW_SET_REPLY_BYTES = 19


class GameState(IntEnum):
    UNKNOWN = 0
    MAIN_MENU = 1
    EPISODE_MENU = 2
    LEVEL_SELECTION = 3
    LOADING = 4
    PLAYING = 5
    WON = 6
    LOST = 7
    NEW_TEST_SET = 8
    NEW_TRAINING_SET = 9
    RESUME_TRAINING = 10
    NEW_TRIAL = 11
    NOVELTY_REQUESTED = 12
    EVALUATION_OVER = 13


class Client:
    def __init__(self, host: str, port: int, options: ServerOptions) -> None:
        self._options = options
        self.classic = options.dialect == "classic"
        others = " or ".join(name for name in get_args(Dialect) if name != options.dialect)
        advice = (
            f"Check that it has a game attached and started, and that it speaks "
            f"game.dialect={options.dialect} and not {others}. If it is only slow, raise "
            "game.timeout or game.shot_timeout."
        )
        self.wire = Wire(host, port, options.timeout, advice)

    def configure(self) -> int:
        """Must come first. Returns the number of levels, which only `classic` gives here."""
        mode = () if self.classic else (_TRAINING,)
        self._ask("to configure", 1, "i" + "B" * len(mode), self._options.team, *mode)
        # The manuals say four bytes, but three come.
        return self.wire.read(3)[2]

    def set_speed(self) -> None:
        self._ask("to set its speed", 2, "i", self._options.speed)
        self._ok()

    def screenshot(self) -> NDArray[np.uint8]:
        self._ask("for a screenshot", 11)
        width = self.wire.number("i", "the picture's width", 1, _LONGEST_SIDE)
        height = self.wire.number("i", "the picture's height", 1, _LONGEST_SIDE)
        return np.frombuffer(self.wire.read(width * height * 3), np.uint8).reshape(height, width, 3)

    def state(self) -> GameState:
        self._ask("for the game's state", 12)
        last = GameState.EVALUATION_OVER if self._options.dialect == "sb" else GameState.LOST
        return GameState(self.wire.number("B", "the state", 0, last))

    def current_level(self) -> int:
        self._ask("for the current level", 14)
        return self.wire.number(self._level_layout, "the level", 0, _MOST_LEVELS)

    def level_count(self) -> int:
        self._ask("for the number of levels", 15)
        return self.wire.number("i", "the number of levels", 0, _MOST_LEVELS)

    def shoot(self, start: Pixel, release: Pixel, tap_ms: int, wait: bool = True) -> bool:
        """Drag and let go. With `wait`, the reply comes when the scene is at rest."""
        offset = release[0] - start[0], release[1] - start[1]
        fields = (*(release if self._options.dialect == "sb" else start + offset), 0, tap_ms)
        self._ask("to shoot", 31 if wait else 41, "i" * len(fields), *fields, slow=True)
        return self._ok()

    def zoom_out(self) -> None:
        self._ask("to zoom out", 34, slow=True)
        self._ok()

    def load_level(self, level: int) -> bool:
        self._ask(f"to load level {level}", 51, self._level_layout, level, slow=True)
        return self._ok()

    def load_next_level(self) -> bool:
        self._ask("to load its next level", 53, slow=True)
        return self.wire.number("i", "the level", 0, _MOST_LEVELS) > 0

    def ground_truth(self) -> bytes:
        """The scene as JSON."""
        self._ask("for the objects", 62)
        length = self.wire.number("i", "their length", _JSON_TRAILER_BYTES, _MOST_JSON_BYTES)
        return self.wire.read(length)[:-_JSON_TRAILER_BYTES]

    def score(self) -> int:
        self._ask("for the score", 65)
        return self.wire.number("i", "the score", 0, 2**31 - 1)

    def report_no_novelty(self) -> None:
        self._ask("to take a novelty report", 66, "ffiii", 0.0, 1.0, 0, 0, 0)
        self._ok()

    def ready_for_new_set(self) -> None:
        self._ask("to start a new set", 68, slow=True)
        self.wire.read(_NEW_SET_REPLY_BYTES)

    @property
    def _level_layout(self) -> str:
        return "B" if self.classic else "i"

    def _ask(
        self, request: str, message: int, layout: str = "", *body: float, slow: bool = False
    ) -> None:
        seconds = self._options.shot_timeout if slow else self._options.timeout
        self.wire.send(request, struct.pack(f">B{layout}", message, *body), seconds)

    def _ok(self) -> bool:
        return bool(self.wire.number("B", "success or failure", 0, 1))
