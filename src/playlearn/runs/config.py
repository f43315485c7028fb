"""Everything that decides a run. The command line, presets and config.toml all derive from it."""

from typing import Annotated, Any, Self

from msgspec import Meta, field, structs

from playlearn.agents.contract import RewardSettings
from playlearn.agents.dqn import DQNSettings
from playlearn.core.errors import unknown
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


class Settings(Section, frozen=True):
    """What a user can change. A None that the run needs is filled in by rule before it starts."""

    algo: str = "dqn"
    obs: Wish = "auto"
    seed: Whole = 0
    steps: Count | None = None
    seconds: Positive | None = None
    target: Annotated[float, Meta(ge=-1e300, le=1e300)] | None = None
    patience: Whole = 100_000
    actions: Annotated[tuple[str, ...], Meta(min_length=1)] | None = None

    copies: Few | None = None
    workers: FewOrNone | None = None
    local_copies: FewOrNone | None = None
    threads: Few | None = None
    precision: Precision | None = None
    checkpoint_seconds: Annotated[float, Meta(gt=0, le=3600)] = 20.0

    reward: RewardSettings = RewardSettings()
    vision: VisionSettings = VisionSettings()
    net: NetSettings = NetSettings()
    dqn: DQNSettings = DQNSettings()
    eval: EvalSettings = EvalSettings()


class GameRecord(Section, frozen=True):
    """The game as it was trained on."""

    name: str
    actions: tuple[str, ...]
    rules: dict[str, Any] = field(default_factory=dict)
    draws: bool = True
    """False where a comparison showed that play is the same with drawing skipped."""


class Config(Settings, frozen=True, kw_only=True):
    game: GameRecord

    @classmethod
    def of(cls, settings: Settings, game: GameRecord) -> Self:
        for name in settings.actions or ():
            if name not in game.actions:
                raise unknown("action", name, game.actions)
        return cls(**structs.asdict(settings), game=game)

    @property
    def action_numbers(self) -> list[int]:
        """The game's own number for each of the agent's actions."""
        return [self.game.actions.index(name) for name in self.actions or self.game.actions]
