"""A trained run at play: scored, or shown a screen at a time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from playlearn.adapters.arena import Arena
from playlearn.adapters.contract import Source
from playlearn.adapters.crashes import Crash
from playlearn.core.errors import UserError
from playlearn.core.settings import change
from playlearn.nets.runtime import computing
from playlearn.runs.arenas import trial_games
from playlearn.runs.evaluation import Work, evaluate, finish
from playlearn.runs.folder import RunFolder
from playlearn.runs.policy import Policy
from playlearn.runs.scores import Scores
from playlearn.runs.seeds import Purpose, stream
from playlearn.runs.skills import skill_file

_PLAYERS = Path(__file__).parent.parent / "players"
_CHANGEABLE = ("seed", "workers", "eval.final_episodes")


def locate(path: Path) -> tuple[RunFolder, Path]:
    """The folder and policy file of a run, a policy file, or a player in the package."""
    if path.is_file():
        return RunFolder(path.parent), path
    folder, shipped = RunFolder(path), RunFolder(_PLAYERS / path.name.lower())
    # A folder that merely has a game's name, such as the user's own source, is no run.
    is_run = folder.policy.exists() or folder.config.exists()
    if not is_run and len(path.parts) == 1 and shipped.policy.exists():
        return shipped, shipped.policy
    if not path.exists():
        raise UserError(f"There is no run at {path}. `playlearn train` makes one.")
    return folder, folder.policy


def load_policy(path: Path, skill: str | None = None) -> Policy:
    folder, file = locate(path)
    if skill and file != folder.policy:
        raise UserError(f"{path} is one policy. Give a run's folder to choose a skill level.")
    return Policy.load(skill_file(folder, skill) if skill else file)


def score_policy(policy: Policy, source: Source, changes: Mapping[str, Any]) -> Scores:
    """Whole games on seeds that no training or selection uses."""
    config = change(policy.config, changes)
    for name in changes:
        if name not in _CHANGEABLE:
            raise UserError(
                f"{name} was fixed by training. Only the game's options, "
                f"{', '.join(_CHANGEABLE)} can change."
            )
    episodes = config.eval.final_episodes
    with trial_games(source, config, policy.sight, episodes) as games, computing(1):
        return finish(evaluate(policy, games, episodes, stream(config.seed, Purpose.EVALUATION)))


def reenact(crash: Crash, source: Source, game: Arena) -> Work[Crash | None]:
    """Press the keys that led to `crash`. Returns the crash that follows, if any."""
    if unknown := set(crash.actions) - set(source.actions):
        raise UserError(f"The crash used keys that {source.name} no longer has: {sorted(unknown)}.")
    recurred: list[Crash] = []
    game.on_crash = recurred.append
    game.start([crash.seed])
    for action in crash.actions:
        yield
        if game.step(np.array([source.actions.index(action)])).ended[0]:
            break
    return recurred[0] if recurred else None
