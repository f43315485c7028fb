"""Training on the transitions that an earlier run kept, with no new play."""

from pathlib import Path
from typing import Any

import msgspec

from playlearn.core.errors import UserError
from playlearn.core.settings import flatten
from playlearn.runs.checkpoint import Checkpoint
from playlearn.runs.config import Config
from playlearn.runs.folder import RunFolder
from playlearn.runs.layers import Layer
from playlearn.runs.pupil import Pupil

# What decided the form of the stored transitions.
_FIXED = ("obs", "actions", "copies", "reward", "vision", "net.encoder")
_KEPT_ALIKE = ({"ddpg", "td3"}, {"dqn"}, {"aim"})


def load_teacher(path: Path) -> Pupil:
    folder = RunFolder(path)
    config = folder.read_config()
    if not any(config.algo in family for family in _KEPT_ALIKE):
        raise UserError(f"{path} was trained by {config.algo}, which keeps no transitions.")
    saved = Checkpoint(folder).load(config)
    if not (saved and saved[0].agent.replay.written > 2 * (config.copies or 1)):
        raise UserError(f"{path} has not kept any transitions yet.")
    return saved[0]


def inherited_wishes(teacher: Pupil, recipe: Layer, wishes: Layer) -> dict[str, Any]:
    """The settings that a run must have to read `teacher`'s replay. All others are free."""
    config = teacher.config
    algo = str({**recipe, **wishes}.get("algo", config.algo)).lower()
    family = next(family for family in _KEPT_ALIKE if config.algo in family)
    if algo not in family:
        raise UserError(f"These transitions suit {' or '.join(sorted(family))}, not {algo}.")
    values = flatten(msgspec.to_builtins(config))
    fixed = {
        name: values[name] for name in values if name in _FIXED or name.split(".")[0] in _FIXED
    }
    for name in {"replay", "priority", "offers"}.intersection(
        config.agent_settings.__struct_fields__
    ):
        fixed[f"{algo}.{name}"] = values[f"{config.algo}.{name}"]
    for name in fixed.keys() & wishes.keys():
        raise UserError(
            f"{name} comes from the run whose transitions are used, so it cannot be set."
        )
    return fixed | {"algo": algo}


def pupil_of(teacher: Pupil, config: Config) -> Pupil:
    pupil = Pupil(config, teacher.sight)
    pupil.agent.adopt_transitions(teacher.agent)
    return pupil
