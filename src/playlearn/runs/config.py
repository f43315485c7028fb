"""Everything that decides a run. The command line, presets and config.toml all derive from it."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

import numpy as np
from msgspec import Meta, field, structs

from playlearn.agents.registry import Algorithms
from playlearn.agents.rewards import RewardSettings
from playlearn.core.controls import Controls
from playlearn.core.errors import UserError, unknown
from playlearn.core.game import Array
from playlearn.core.settings import Count, Positive, Section, Whole
from playlearn.nets.settings import NetSettings, Precision
from playlearn.vision.calibration import Wish
from playlearn.vision.settings import VisionSettings

OWN_LOOP = "Learner"
"""The game name of a run that was trained from the user's own loop."""

Episodes = Annotated[int, Meta(ge=1, le=100_000)]
Few = Annotated[int, Meta(ge=1, le=256)]
FewOrNone = Annotated[int, Meta(ge=0, le=256)]


class EvalSettings(Section, frozen=True):
    periodic: bool = True
    episodes: Episodes = 4
    step_limit: Count | None = None
    final_episodes: Episodes = 10
    trials_from: Whole | None = None
    trial_updates: Count = 1


class Settings(Algorithms, frozen=True):
    """What a user can change. A None that the run needs is filled in by rule before it starts."""

    algo: str = "dqn"
    obs: Wish = "auto"
    seed: Whole = 0
    steps: Count | None = None
    seconds: Positive | None = None
    target: Annotated[float, Meta(ge=-1e300, le=1e300)] | None = None
    offline: str | None = None
    patience: Whole = 100_000
    actions: Annotated[tuple[str, ...], Meta(min_length=1)] | None = None

    unstall: bool = True
    log_games: bool = False
    report: bool = True
    tensorboard: bool = False

    copies: Annotated[int, Meta(ge=1, le=4096)] | None = None
    workers: FewOrNone | None = None
    local_copies: Annotated[int, Meta(ge=0, le=4096)] | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: Few | None = None
    precision: Precision | None = None
    checkpoint_seconds: Annotated[float, Meta(gt=0, le=3600)] = 20.0

    reward: RewardSettings = RewardSettings()
    vision: VisionSettings = VisionSettings()
    net: NetSettings = NetSettings()
    eval: EvalSettings = EvalSettings()


class GameRecord(Section, frozen=True):
    """The game as it was trained on."""

    name: str
    actions: tuple[str, ...]
    controls: Controls
    rules: dict[str, Any] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    """As Python literals, since TOML has no None or tuple."""
    draws: bool = True
    """False where a comparison showed that play is the same with drawing skipped."""


class Config(Settings, frozen=True, kw_only=True):
    game: GameRecord

    @classmethod
    def of(cls, settings: Settings, game: GameRecord) -> Self:
        if settings.actions and not game.actions:
            raise UserError(f"The controls of {game.name} are not a list to pick actions from.")
        for name in settings.actions or ():
            if name not in game.actions:
                raise unknown("action", name, game.actions)
        return cls(**structs.asdict(settings), game=game)

    @property
    def controls(self) -> Controls:
        """The agent's, which may have fewer actions than the game's."""
        return Controls((len(self.actions),)) if self.actions else self.game.controls

    @property
    def agent_settings(self) -> Any:
        return getattr(self, self.algo)

    def for_game(self) -> Callable[[Array], Array]:
        """A function from the agent's actions to the game's."""
        return np.array(self.action_numbers).take if self.actions else np.asarray

    @property
    def action_numbers(self) -> list[int]:
        """The game's own number for each of the agent's actions."""
        names = self.game.actions
        return list(map(names.index, self.actions) if self.actions else range(len(names)))
