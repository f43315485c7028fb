"""The Python interface. The commands call the same functions."""

import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import gymnasium

from playlearn.adapters.batch import Batch
from playlearn.adapters.contract import Needs
from playlearn.adapters.environment import GameEnv
from playlearn.adapters.registry import find_game
from playlearn.core.errors import UserError, unknown
from playlearn.core.settings import flatten, parse_assignments
from playlearn.runs.arenas import needs_of
from playlearn.runs.learner import Learner
from playlearn.runs.planning import find_trained_game, layer_settings, plan
from playlearn.runs.playback import load_policy, score_policy
from playlearn.runs.player import Player
from playlearn.runs.records import Run
from playlearn.runs.scores import Scores
from playlearn.runs.training import resume_run, start_run
from playlearn.show.progress import follow

__all__ = ["Learner", "Player", "Run", "Scores", "evaluate", "load", "make", "resume", "train"]

PathLike = str | os.PathLike[str]
Changes = Mapping[str, Any] | Sequence[str] | None
"""Settings by dotted name, or KEY=VALUE strings as `--set` takes them."""


def wishes(changes: Changes, options: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """`changes`, and those `options` that were given, as one dict by dotted name."""
    if not isinstance(changes, Mapping):
        changes = parse_assignments([changes] if isinstance(changes, str) else list(changes or ()))
    return flatten(changes) | {k: v for k, v in (options or {}).items() if v is not None}


def train(
    game: PathLike,
    *,
    algo: str | None = None,
    obs: str | None = None,
    steps: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    set: Changes = None,
    device: str = "auto",
    quiet: bool = False,
    started: float | None = None,
) -> Run:
    """Learn `game` and save the run in `out`, or else under runs/.

    `seconds` counts from `started`, a `time.monotonic()` reading, or else from this call.
    """
    started = started or time.monotonic()
    if device not in ("auto", "cpu"):
        raise UserError(f"This release trains on the CPU only. Use auto or cpu, not {device!r}.")
    options = dict(algo=algo, obs=obs, steps=steps, seconds=seconds, target=target, seed=seed)  # noqa: C408
    folder = None if out is None else Path(out).expanduser()
    return follow(start_run(os.fspath(game), folder, wishes(set, options), started), quiet)


def resume(run: PathLike, *, quiet: bool = False, started: float | None = None) -> Run:
    """Continue a run from its last checkpoint to the end of its budget."""
    return follow(resume_run(Path(run).expanduser(), started or time.monotonic()), quiet)


def load(run: PathLike) -> Player:
    """The player of a run folder or policy file. No game is started."""
    return Player(load_policy(Path(run).expanduser()))


def evaluate(
    run: PathLike,
    *,
    game: PathLike | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    set: Changes = None,
) -> Scores:
    """Play whole games on fresh seeds, in the run's own game unless `game` names another."""
    policy = load(run).policy
    source = find_trained_game(policy.config.game, None if game is None else os.fspath(game))
    return score_policy(
        policy, source, wishes(set, {"eval.final_episodes": episodes, "seed": seed})
    )


def make(
    game: PathLike, *, obs: str | None = None, set: Changes = None, render_mode: str | None = None
) -> gymnasium.Env[Any, int]:
    """`game` as a Gymnasium environment, with all its actions and raw rewards.

    Observations are RGB screens or object lists. Unless `obs` says which, they are what a
    player trained with the same options takes.
    """
    if render_mode not in (None, "rgb_array"):
        raise unknown("render mode", str(render_mode), ["rgb_array"])
    source = find_game(os.fspath(game))
    wished = wishes(set, {"obs": obs})
    seen_as = layer_settings("auto", wished).obs
    needs, sight = Needs(), None
    if seen_as == "objects" or (seen_as == "auto" and source.has_objects):
        scouting = plan(source, wished).scouting
        if scouting.sight.layout:
            sight = scouting.sight
            needs = needs_of(sight, scouting.draws or bool(render_mode))
    return GameEnv(Batch(source, needs, sight), source.decisions_per_second, render_mode)
