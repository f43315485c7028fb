"""Watching a trained player, or a crash that it found."""

import contextlib
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from playlearn.adapters.crashes import Crash
from playlearn.adapters.offscreen import offscreen
from playlearn.adapters.registry import GameArgument
from playlearn.core.errors import UserError
from playlearn.nets.runtime import computing
from playlearn.runs.arenas import shown_game
from playlearn.runs.evaluation import evaluate
from playlearn.runs.folder import RunFolder
from playlearn.runs.planning import find_trained_game
from playlearn.runs.playback import load_policy, reenact
from playlearn.runs.records import CrashLog
from playlearn.runs.seeds import Purpose, stream
from playlearn.show.displays import check_output_path, record, show


def watch_run(
    run: Path,
    game_name: GameArgument | None,
    video: Path | None,
    episodes: int,
    seed: int,
    seconds: float | None,
    crash: int | None,
    options: Mapping[str, Any],
    skill: str | None,
) -> list[str]:
    """Returns lines that say how it went."""
    if video:
        check_output_path(video)
    policy = load_policy(run, skill)
    source = find_trained_game(policy.config.game, game_name, options).filmed()
    chosen = None if crash is None else _find_crash(RunFolder(run), crash)
    # A game with a process of its own opens its own window there.
    own_window = source.isolated and not video
    rate = source.frames_per_second
    most_frames = max(1, round(seconds * rate)) if seconds else None
    lines: list[str] = []
    hidden = offscreen() if video else contextlib.nullcontext()
    with hidden, shown_game(source, policy.sight, own_window) as game, computing(1):

        def pauses() -> Iterator[None]:
            if chosen:
                again = yield from reenact(chosen, source, game)
                lines.append(again.traceback.rstrip() if again else "It no longer crashes there.")
            else:
                scores = yield from evaluate(
                    policy, game, episodes, stream(seed, Purpose.EVALUATION)
                )
                lines.append(f"Score: {scores}")

        screens = islice(source.frames(pauses(), game.screen), most_frames)
        if video:
            record(screens, rate, video)
            lines.append(f"Wrote {video}")
        elif own_window:
            # Closing that window interrupts.
            with contextlib.suppress(KeyboardInterrupt):
                for _ in islice(pauses(), most_frames):
                    pass
        else:
            show(screens, rate, f"playlearn: {source.title}")
    return lines


def _find_crash(folder: RunFolder, number: int) -> Crash:
    crashes = CrashLog(folder).read()
    if not 1 <= number <= len(crashes):
        raise UserError(f"There is no crash {number}: {folder.path} has {len(crashes) or 'none'}.")
    return crashes[number - 1]
