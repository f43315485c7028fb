"""Starting and resuming runs: everything around the loop that must be set up and put away."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Generator, Iterator, Mapping
from pathlib import Path
from types import FrameType
from typing import Any

from playlearn.adapters.contract import Source
from playlearn.adapters.gym.source import FUNCTION
from playlearn.adapters.registry import GameArgument
from playlearn.adapters.scout import Scouting
from playlearn.core.errors import Interrupted, RunError, UserError, command
from playlearn.core.game import State
from playlearn.nets.devices import at_hand
from playlearn.nets.runtime import computing
from playlearn.runs.arenas import require_screen, training_games, trial_games
from playlearn.runs.checkpoint import Checkpoint
from playlearn.runs.config import Config
from playlearn.runs.events import require_tensorboard
from playlearn.runs.folder import RunFolder, new_folder
from playlearn.runs.offline import inherited_wishes, load_teacher, pupil_of
from playlearn.runs.planning import find_trained_game, plan, require_same_rules, sight_of
from playlearn.runs.pupil import Pupil
from playlearn.runs.records import CrashLog, Glimpse, Note, Progress, Run, read_result
from playlearn.runs.trainer import Trainer

_INSIST_SECONDS = 2.0

Records = Generator[Progress | Note | Glimpse | Run, None, None]
"""The last record is the finished run."""


def start_run(
    source: Source,
    out: Path | None,
    recipe: Mapping[str, Any],
    wishes: Mapping[str, Any],
    started: float,
    shown: bool = False,
) -> Records:
    """If `shown`, the records include glimpses of play."""
    if out:
        RunFolder(out).require_free()
    if shown:
        require_screen(source)
    teacher = None
    if offline := {**recipe, **wishes}.get("offline"):
        path = Path(str(offline)).expanduser().resolve()
        teacher = load_teacher(path)
        require_same_rules(teacher.config.game, source)
        wishes = {**wishes, "offline": str(path)} | inherited_wishes(teacher, recipe, wishes)
    config, sight, scouting = plan(source, wishes, recipe, teacher.sight if teacher else None)
    if config.tensorboard:
        require_tensorboard()
    if scouting:
        yield from _first_impressions(source, scouting, {**recipe, **wishes}.get("obs", "auto"))
    else:
        yield Note(f"The agent sees {sight.describe()}.")
    pupil = pupil_of(teacher, config) if teacher else Pupil(config, sight)
    with new_folder(out, source.title) as folder:
        folder.write_config(config)
        budget = f"{config.steps:,} steps" if config.steps else f"{config.seconds:g} s"
        yield Note(f"Training {config.algo.upper()} for {budget} in {folder.path}.")
        yield from _train(Checkpoint(folder), source, pupil, None, started, shown)


def resume_run(path: Path, game: GameArgument | None, started: float) -> Records:
    folder = RunFolder(path)
    config = folder.read_config()
    if folder.result.exists():
        yield Note(f"{path} has already finished.")
        yield read_result(folder)
        return
    with folder.locked():
        source = find_trained_game(config.game, game)
        if config.device == "cuda" and at_hand(config.device) == "cpu":
            yield Note("This run began on a GPU. There is none here, so it continues on the CPU.")
        folder.remove_partial_files()
        checkpoint = Checkpoint(folder)
        pupil, saved = checkpoint.load(config) or (_new_pupil(source, config), None)
        yield from _train(checkpoint, source, pupil, saved, started)


def _new_pupil(source: Source, config: Config) -> Pupil:
    if config.offline:
        return pupil_of(load_teacher(Path(config.offline)), config)
    return Pupil(config, sight_of(source, config)[0])


def _first_impressions(source: Source, scouting: Scouting, wish: str) -> Iterator[Note]:
    if scouting.responds is False and source.controls_can_be_wrong:
        raise UserError(
            f"The controls changed nothing in {scouting.steps:,} steps of random play. "
            "Check the keys, and that the start sequence gets past the menu. "
            "`playlearn check` saves a picture of the screen."
        )
    reason = ""
    if scouting.obstacle:
        reason = f", {'although' if wish == 'objects' else 'because'} {scouting.obstacle}"
    yield Note(f"The agent sees {scouting.sight.describe()}{reason}.")
    score = (
        f"The score moved by {scouting.points:+g}" if scouting.scores else "The score did not move"
    )
    ended = f"{scouting.episodes or 'no'} game{'s' * (scouting.episodes != 1)} ended"
    yield Note(f"{score} in {scouting.steps:,} steps of random play, and {ended}.")
    if not scouting.repeats:
        yield Note("The same seed plays differently each time, so this run is not repeatable.")


def _train(
    checkpoint: Checkpoint,
    source: Source,
    pupil: Pupil,
    saved: State | None,
    started: float,
    shown: bool = False,
) -> Records:
    folder, config, sight = checkpoint.folder, pupil.config, pupil.sight
    way_on = f"Continue with `{command('resume', folder.path)}`."
    if source.name.startswith(FUNCTION):
        way_on = f"Continue with playlearn.resume({str(folder.path)!r}, game=...)."
    with (
        contextlib.nullcontext()
        if config.offline
        else training_games(source, config, sight, shown) as games,
        trial_games(source, config, sight, config.eval.final_episodes) as trials,
        computing(1 if pupil.agent.learns_in_bursts else config.threads),
        _caught_signals() as signals,
    ):
        for arena in filter(None, (games, trials)):
            arena.on_crash = CrashLog(folder).add
        trainer = Trainer(checkpoint, source, pupil, games, trials, started)
        try:
            if saved:
                trainer.restore(saved)
            else:
                folder.trim_metrics(0)
                trainer.start()
            for record in trainer.run(shown):
                yield record
                if signals and not isinstance(record, Run):
                    trainer.save()
                    raise Interrupted(f"Stopped and saved. {way_on}", signals[0])
        except RunError as error:
            stopped = f"Training stopped after {trainer.env_steps:,} steps."
            intact = " The last checkpoint is intact." * folder.latest.exists()
            raise RunError(f"{error}\n{stopped}{intact} {way_on}") from error.__cause__


@contextlib.contextmanager
def _caught_signals() -> Iterator[list[int]]:
    """Note Ctrl-C and SIGTERM instead of stopping, so that the loop can stop between steps."""
    caught: list[int] = []
    first_at = math.inf

    def note(number: int, frame: FrameType | None) -> None:
        nonlocal first_at
        caught.append(number)
        first_at = min(first_at, time.monotonic())
        # Wrappers often pass one signal on twice, so only a later one means "stop waiting".
        if number == signal.SIGINT and time.monotonic() - first_at > _INSIST_SECONDS:
            raise KeyboardInterrupt

    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    before = {number: signal.signal(number, note) for number in numbers}
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
