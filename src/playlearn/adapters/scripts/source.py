"""A game.toml as a `Source`. Nothing here imports pygame or starts the game."""

import os
from dataclasses import dataclass
from pathlib import Path

from playlearn.adapters.contract import Copy, Needs, Source
from playlearn.adapters.scripts.config import GameConfig, read_config
from playlearn.core.errors import UserError

CONFIG_NAME = "game.toml"
DECISIONS_PER_SECOND = 15.0


@dataclass(frozen=True)
class ScriptSource(Source):
    config: GameConfig

    isolated = True
    has_objects = True
    # The frame rate is unknown until the game runs; `inspect` fits the frame skip to this pace.
    decisions_per_second = DECISIONS_PER_SECOND

    @property
    def name(self) -> str:
        return str(self.config.path)

    @property
    def title(self) -> str:
        path = self.config.path
        if path.name != CONFIG_NAME:
            return path.stem
        return self.config.module.rpartition(".")[2] or path.parent.name or "game"

    @property
    def actions(self) -> tuple[str, ...]:
        return tuple(action.name for action in self.config.actions)

    @property
    def rules(self) -> dict[str, object]:
        return {
            "keys": list(self.actions[1:]),
            "frame_skip": self.config.frame_skip,
            "crop": list(self.config.crop or ()),
        }

    @property
    def preset(self) -> dict[str, object]:
        return {"steps": 500_000, "reward.death_penalty": float(self.config.death_penalty)}

    def open(self, needs: Needs) -> Copy:
        """Start a copy. It takes over pygame, `time` and `random` for the rest of the process."""
        os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
        from playlearn.adapters.scripts.episodes import ScriptCopy

        return ScriptCopy(self.config, needs)


def load_source(path: Path) -> ScriptSource:
    """The game described by a game.toml, given that file, its folder or the script beside it."""
    path = path.expanduser().resolve()
    if not path.exists():
        raise UserError(f"There is no file or folder at {path}.")
    is_script = path.suffix.lower() in (".py", ".pyw")
    if not (is_script or path.is_dir()):
        return ScriptSource(read_config(path))
    toml = (path.parent if is_script else path) / CONFIG_NAME
    if not toml.is_file():
        raise UserError(
            f"There is no {CONFIG_NAME} in {toml.parent} to give the game's keys and score. "
            f"Run `playlearn inspect {path if is_script else path / 'SCRIPT.py'}` to write one."
        )
    config = read_config(toml)
    if is_script and config.script not in (None, path):
        raise UserError(
            f"{toml} describes {config.script}, not {path.name}. Give the path of a TOML file "
            "that names this script."
        )
    return ScriptSource(config)
