"""Copies of a run's game, opened for each purpose and spread over the cores."""

from playlearn.adapters.arena import Arena
from playlearn.adapters.batch import Batch
from playlearn.adapters.builtin import ArcadeSource, Fleet
from playlearn.adapters.contract import Needs, Source
from playlearn.core.errors import UserError
from playlearn.runs.config import Config
from playlearn.vision.sight import Sight


def needs_of(sight: Sight, draws: bool, window: bool = False) -> Needs:
    listed = sight.layout is not None and sight.view is None
    return Needs(screen=draws, objects=listed, window=window, features=sight.features is not None)


def open_arena(
    source: Source,
    needs: Needs,
    sight: Sight | None = None,
    copies: int = 1,
    workers: int = 0,
    local: int = 0,
) -> Arena:
    if isinstance(source, ArcadeSource):
        return Fleet(source, needs, sight, copies)
    return Batch(source, needs, sight, copies, workers, local)


def training_games(source: Source, config: Config, sight: Sight, shown: bool = False) -> Arena:
    copies, workers, local = config.copies or 1, config.workers or 0, config.local_copies or 0
    needs = needs_of(sight, config.game.draws or shown)
    return open_arena(source, needs, sight, copies, workers, local)


def trial_games(source: Source, config: Config, sight: Sight, episodes: int) -> Arena:
    """Nothing is learnt meanwhile, so this process plays as many copies as a worker."""
    copies, workers = min(episodes, source.trial_copies), min(config.workers or 0, 4)
    local = -(-copies // (workers + 1))
    return open_arena(source, needs_of(sight, config.game.draws), sight, copies, workers, local)


def shown_game(source: Source, sight: Sight, window: bool = False) -> Arena:
    """One copy that draws its screen, for a person to see."""
    require_screen(source)
    return open_arena(source, needs_of(sight, True, window), sight)


def require_screen(source: Source) -> None:
    if not source.has_screen:
        raise UserError(
            f"{source.name} draws nothing. The environment needs the render mode rgb_array."
        )
