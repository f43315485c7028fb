"""A game that raises is a finding, unless it always does."""

import re
from dataclasses import dataclass

from playlearn.core.errors import UserError

_LONGEST_STREAK = 20


@dataclass(frozen=True)
class Crash:
    """An episode in which the game raised, with what it takes to see that again."""

    seed: int
    actions: list[str]
    traceback: str

    @property
    def place(self) -> str:
        """The innermost line of the traceback."""
        lines = re.findall(r'^ *File "(.*)", line (\d+)', self.traceback, re.MULTILINE)
        return ":".join(lines[-1]) if lines else ""

    @property
    def error(self) -> str:
        return self.traceback.strip().splitlines()[-1]


class CrashStreak:
    def __init__(self) -> None:
        self._length = 0

    def note(self, traceback: str) -> None:
        """Count an episode that ended with `traceback`, which is empty if it ended normally."""
        self._length = self._length + 1 if traceback else 0
        if self._length >= _LONGEST_STREAK:
            raise UserError(
                f"The game crashed in {self._length} episodes in a row. Fix this error in it:\n"
                + traceback.rstrip()
            )
