"""The Python interface. The commands call the same functions."""

import contextlib
import importlib
import math
import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium

from playlearn.adapters.contract import Needs
from playlearn.adapters.environment import GameEnv
from playlearn.adapters.gym.source import GymSource
from playlearn.adapters.offscreen import offscreen
from playlearn.adapters.registry import GameArgument, find_game
from playlearn.core.errors import UserError, unknown
from playlearn.core.settings import change
from playlearn.core.wishes import Changes, gather_wishes, only_game_options
from playlearn.runs.arenas import needs_of, open_arena, require_screen
from playlearn.runs.config import Settings
from playlearn.runs.exhibits import read_samples
from playlearn.runs.learner import Learner
from playlearn.runs.planning import find_trained_game, plan
from playlearn.runs.playback import load_policy, locate, score_policy
from playlearn.runs.player import Player
from playlearn.runs.recipes import load_recipe
from playlearn.runs.records import Run
from playlearn.runs.scores import Scores
from playlearn.runs.training import resume_run, start_run
from playlearn.show.displays import Window
from playlearn.show.progress import follow
from playlearn.show.watch import watch_run

if TYPE_CHECKING:
    from playlearn.show.sweeps import Sweep

importlib.import_module("playlearn.envs")

__all__ = [
    "Learner",
    "Player",
    "Run",
    "Scores",
    "evaluate",
    "export",
    "load",
    "make",
    "report",
    "resume",
    "sweep",
    "train",
    "watch",
]

PathLike = str | os.PathLike[str]


def train(
    game: GameArgument,
    *,
    recipe: PathLike | None = None,
    algo: str | None = None,
    obs: str | None = None,
    steps: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    offline: PathLike | None = None,
    set: Changes = None,
    device: str | None = None,
    tensorboard: bool = False,
    render: bool = False,
    quiet: bool = False,
    started: float | None = None,
) -> Run:
    """Learn `game` and save the run in `out`, or else under runs/.

    `seconds` counts from `started`, a `time.monotonic()` reading, or else from this call.
    """
    started = started or time.monotonic()
    wishes, options = gather_wishes(
        set,
        algo=algo,
        obs=obs,
        steps=steps,
        seconds=seconds,
        target=target,
        seed=seed,
        offline=offline and os.fspath(offline),
        device=device,
        tensorboard=tensorboard or None,
    )
    followed = load_recipe(recipe) if recipe else gather_wishes(None)
    source = find_game(game, followed.game_options | options)
    folder = None if out is None else Path(out).expanduser()
    records = start_run(source, folder, followed.settings, wishes, started, render)
    if not render:
        with offscreen():
            return _reported(follow(records, quiet), quiet)
    advice = "Train without --render, then record play with `playlearn watch --video FILE.mp4`."
    with contextlib.closing(Window(f"playlearn: {source.title}", advice)) as window:
        return _reported(follow(records, quiet, window), quiet)


@offscreen()
def resume(
    run: PathLike,
    *,
    game: GameArgument | None = None,
    quiet: bool = False,
    started: float | None = None,
) -> Run:
    """Continue a run from its last checkpoint to the end of its budget.

    `game` is for a game that has moved, or that a function builds.
    """
    records = resume_run(Path(run).expanduser(), game, started or time.monotonic())
    return _reported(follow(records, quiet), quiet)


def _reported(run: Run, quiet: bool) -> Run:
    from playlearn.show.notebook import InlineRun
    from playlearn.show.report import closing_report

    lines = closing_report(run.path)
    if lines and not quiet:
        print(*lines, sep="\n", file=sys.stderr)
    return InlineRun(**vars(run))


def sweep(
    game: GameArgument,
    *,
    vary: Changes = None,
    seeds: int | None = None,
    trials: int | None = None,
    jobs: int | None = None,
    ray: str | None = None,
    out: PathLike | None = None,
    recipe: PathLike | None = None,
    algo: str | None = None,
    obs: str | None = None,
    steps: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    seed: int | None = None,
    set: Changes = None,
    device: str | None = None,
    quiet: bool = False,
) -> "Sweep":
    """Train on every combination of the settings in `vary`, or on `trials` that Optuna picks."""
    from playlearn.show.sweeps import run_sweep

    changes = gather_wishes(
        set,
        algo=algo,
        obs=obs,
        steps=steps,
        seconds=seconds,
        target=target,
        seed=seed,
        device=device,
    )
    return run_sweep(
        game,
        vary=vary,
        seeds=seeds,
        trials=trials,
        jobs=jobs,
        ray=ray,
        out=None if out is None else Path(out).expanduser(),
        recipe=recipe,
        changes=changes,
        quiet=quiet,
    )


def report(*runs: PathLike, out: PathLike | None = None) -> Path:
    """Write one run's page, or a comparison of several, and return its path."""
    from playlearn.show.report import write_report

    file = None if out is None else Path(out).expanduser()
    return write_report([Path(run).expanduser() for run in runs], file)


def export(run: PathLike, out: PathLike, *, skill: str | None = None) -> str:
    """Write a player as an ONNX file. Returns a description of its input and output."""
    from playlearn.runs.export import export_policy

    path = Path(run).expanduser()
    policy, folder = load_policy(path, skill), locate(path)[0]
    if (samples := read_samples(folder)) is None:
        raise UserError(
            f"Export is checked on a run's observations, and {folder.samples} is missing."
        )
    return export_policy(policy, samples, Path(out).expanduser())


def load(run: PathLike, *, skill: str | None = None) -> Player:
    """The player of a run folder or policy file. No game is started."""
    return Player(load_policy(Path(run).expanduser(), skill))


@offscreen()
def evaluate(
    run: PathLike,
    *,
    game: GameArgument | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    skill: str | None = None,
    set: Changes = None,
) -> Scores:
    """Play whole games on fresh seeds, in the run's own game unless `game` names another."""
    policy = load_policy(Path(run).expanduser(), skill)
    wishes, options = gather_wishes(set, seed=seed, **{"eval.final_episodes": episodes})
    return score_policy(policy, find_trained_game(policy.config.game, game, options), wishes)


def watch(
    run: PathLike,
    *,
    video: PathLike | None = None,
    game: GameArgument | None = None,
    episodes: int = 1,
    seconds: float | None = None,
    seed: int = 0,
    crash: int | None = None,
    skill: str | None = None,
    set: Changes = None,
) -> list[str]:
    """Show play in a window, or write it to a .gif or .mp4. Returns lines that say how it went."""
    if episodes < 1 or seed < 0 or not (seconds is None or 0 < seconds < math.inf):
        raise UserError("episodes and seconds must be above 0, and seed at least 0.")
    file, options = None if video is None else Path(video).expanduser(), only_game_options(set)
    return watch_run(
        Path(run).expanduser(), game, file, episodes, seed, seconds, crash, options, skill
    )


def make(
    game: GameArgument,
    *,
    obs: str | None = None,
    set: Changes = None,
    render_mode: str | None = None,
) -> gymnasium.Env[Any, Any]:
    """`game` as a Gymnasium environment, with all its actions and raw rewards.

    Observations are features, RGB screens or object lists. Unless `obs` says which, they are what
    a player trained with the same options takes.
    """
    if render_mode not in (None, "rgb_array"):
        raise unknown("render mode", str(render_mode), ["rgb_array"])
    wishes, options = gather_wishes(set, obs=obs)
    source, wish = find_game(game, options), change(Settings(), wishes).obs
    seen_as = source.usual_obs if wish == "auto" else wish
    if isinstance(source, GymSource):
        drawn = seen_as == "pixels" and not source.spaces.observations.is_screen
        if not drawn and seen_as != "objects":
            return source.make(render_mode)
    if render_mode or seen_as == "pixels":
        require_screen(source)
    needs, sight = Needs(), None
    if seen_as in ("objects", "features") or (seen_as == "auto" and source.has_objects):
        config, planned, _ = plan(source, wishes | {"workers": 0})
        # A player finds objects in a picture by itself, so it is given them only on request.
        if planned.obs != "pixels" and (seen_as == "objects" or planned.view is None):
            sight, needs = planned, needs_of(planned, config.game.draws or bool(render_mode))
    env = GameEnv(open_arena(source, needs, sight), source.decisions_per_second, render_mode)
    return source.with_own_actions(env) if isinstance(source, GymSource) else env
