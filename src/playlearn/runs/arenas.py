"""Copies of a run's game, opened for each purpose and spread over the cores."""

from playlearn.adapters.batch import Batch
from playlearn.adapters.contract import Needs, Source
from playlearn.runs.config import Config
from playlearn.vision.sight import Sight


def needs_of(sight: Sight, draws: bool, window: bool = False) -> Needs:
    return Needs(screen=draws, objects=sight.view is None, window=window)


def training_games(source: Source, config: Config, sight: Sight) -> Batch:
    copies, workers, local = config.copies or 1, config.workers or 0, config.local_copies or 0
    return Batch(source, needs_of(sight, config.game.draws), sight, copies, workers, local)


def trial_games(source: Source, config: Config, sight: Sight, episodes: int) -> Batch:
    """Nothing is learnt meanwhile, so this process plays as many copies as a worker."""
    copies, workers = min(episodes, 4 if source.isolated else 10), min(config.workers or 0, 4)
    local = -(-copies // (workers + 1))
    return Batch(source, needs_of(sight, config.game.draws), sight, copies, workers, local)


def shown_game(source: Source, sight: Sight, window: bool = False) -> Batch:
    """One copy that draws its screen, for a person to see."""
    return Batch(source, needs_of(sight, True, window), sight)
