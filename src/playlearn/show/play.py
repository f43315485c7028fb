"""A person plays a game, with the keyboard."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Collection, Iterator

import numpy as np

from playlearn.adapters.builtin import ArcadeSource, Single
from playlearn.adapters.contract import Needs, Outcome, Source
from playlearn.adapters.scripts.source import ScriptSource
from playlearn.adapters.slingshot import SlingshotSource
from playlearn.core.errors import UserError
from playlearn.core.game import Array
from playlearn.show.displays import Window

_ADVICE = "Playing needs one. To see an agent play, use `playlearn watch RUN --video FILE.mp4`."
_PAUSE_SECONDS = 1.2
_DIGITS = 10


def play(source: Source, seed: int | None) -> Iterator[str]:
    """Game after game until the window is closed. Yields the controls, then each game's score."""
    with contextlib.closing(Window(f"playlearn: {source.title}", _ADVICE)) as window:
        if isinstance(source, ScriptSource):
            window.close()
            _run_as_it_is(source)
            return
        if isinstance(source, SlingshotSource):
            yield from source.play_with_mouse(seed)
            return
        seat = _ArcadeSeat(source) if isinstance(source, ArcadeSource) else _Seat(source)
        yield f"{seat.controls} Escape quits."
        seeder = np.random.default_rng(seed)
        while window.is_open:
            seat.reset(int(seeder.integers(2**32)))
            score, over = 0.0, False
            window.show(seat.screen())
            while window.is_open and not over:
                outcome = seat.turn(window.held())
                score, over = score + outcome.reward, outcome.terminated or outcome.truncated
                window.show(seat.screen(), seat.rate)
            yield f"Score: {score:g}"
            for _ in range(round(_PAUSE_SECONDS * seat.rate) * window.is_open):
                window.show(seat.screen(), seat.rate)


class _ArcadeSeat:
    controls = "Play with the arrow keys."

    def __init__(self, source: ArcadeSource) -> None:
        # People decide at every frame.
        if "frame_skip" in source.kind.Options.__struct_fields__:
            source = source.configured({"frame_skip": 1} | source.options)
        self._copy, self.rate = Single(source), source.decisions_per_second
        self.reset, self._paint = self._copy.reset, self._copy.game.painter()

    def turn(self, held: Collection[str]) -> Outcome:
        return self._copy.step(self._copy.game.action_for(held))

    def screen(self) -> Array:
        return self._paint(0)


class _Seat:
    """Actions are picked by their names, as Atari's are, or else by number."""

    def __init__(self, source: Source) -> None:
        self._actions, self.rate = source.actions, source.decisions_per_second
        numbered = all(map(str.isdigit, self._actions))
        if not (source.has_screen and self._actions) or (numbered and len(self._actions) > _DIGITS):
            raise UserError(
                f"A person cannot play {source.name} here. That takes a game that draws itself "
                f"and has one list of at most {_DIGITS} actions."
            )
        last = len(self._actions) - 1
        keys = (
            f"the keys 0 to {last}; 0 needs no key" if numbered else "the arrows, and space to fire"
        )
        self.controls = f"Play with {keys}."
        self._copy = source.open(Needs())
        self.reset, self.screen = self._copy.reset, self._copy.screen

    def turn(self, held: Collection[str]) -> Outcome:
        return self._copy.step(action_named(held, self._actions))


def action_named(held: Collection[str], actions: tuple[str, ...]) -> int:
    """The action whose name is made of the most held keys, such as "upfire", or else the first."""
    words = ["fire" if key == "space" else key for key in held]
    fitting = (
        name for name in actions if sum(len(word) for word in words if word in name) == len(name)
    )
    return actions.index(max(fitting, key=len, default=actions[0]))


def _run_as_it_is(source: ScriptSource) -> None:
    config = source.config
    what = [os.fspath(config.script)] if config.script else ["-m", config.module]
    # The person decides when this ends, so it has no deadline.
    subprocess.run([sys.executable, *what], cwd=config.workdir, check=False)
