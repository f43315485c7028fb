"""Starting and resuming sweeps."""

import contextlib
import os
import signal
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

from playlearn.adapters.aibirds.source import ServerSource
from playlearn.adapters.gym.source import FUNCTION
from playlearn.adapters.registry import GameArgument, find_game
from playlearn.core.errors import Interrupted, RunError, UserError, command
from playlearn.core.wishes import Changes, Wishes, gather_wishes
from playlearn.runs.folder import RunFolder, free_folders
from playlearn.runs.planning import core_count
from playlearn.runs.recipes import load_recipe
from playlearn.runs.records import Note
from playlearn.runs.storage import write_atomically
from playlearn.runs.sweeps.agenda import Agenda
from playlearn.runs.sweeps.axes import axis_texts
from playlearn.runs.sweeps.cluster import ClusterPool
from playlearn.runs.sweeps.definition import Definition, Effort, by_dotted_name, to_literals
from playlearn.runs.sweeps.folder import SweepFolder
from playlearn.runs.sweeps.local import LocalPool
from playlearn.runs.sweeps.messages import Pool
from playlearn.runs.sweeps.parcel import Parcel
from playlearn.runs.sweeps.results import Outcome, best_recipe, ranked
from playlearn.runs.sweeps.scheduler import Headway, Scheduler
from playlearn.runs.sweeps.space import Space


class Findings(NamedTuple):
    folder: SweepFolder
    definition: Definition
    outcomes: list[Outcome]


SweepRecords = Generator[Note | Headway | Findings, None, None]
"""The last record is the findings."""


def start_sweep(
    game: GameArgument,
    vary: Changes,
    effort: Effort,
    recipe: str | os.PathLike[str] | None,
    changes: Wishes,
    out: Path | None,
) -> SweepRecords:
    """If `out` holds the same sweep, it goes on."""
    followed = load_recipe(recipe) if recipe else gather_wishes(None)
    source = find_game(game, followed.game_options | changes.game_options)
    # The source has made its paths absolute, so the sweep can resume from any folder.
    options = {name: source.options.get(name, each) for name, each in changes.game_options.items()}
    definition = Definition(
        game=source.name,
        effort=effort,
        vary=axis_texts(vary),
        recipe=to_literals(by_dotted_name(followed)),
        changes=to_literals(by_dotted_name(Wishes(changes.settings, options))),
    )
    space = Space(definition, game)
    yield from _sweep(SweepFolder(out or next(free_folders(f"{source.title}-sweep")).path), space)


def continue_sweep(path: Path) -> SweepRecords:
    folder = SweepFolder(path)
    definition = folder.read_definition()
    if definition.game.startswith(FUNCTION):
        raise UserError(
            "A function built this sweep's game, and a sweep keeps no code. "
            f"Call playlearn.sweep again as before, with out={str(path)!r}."
        )
    yield from _sweep(folder, Space(definition, definition.game))


def _sweep(folder: SweepFolder, space: Space) -> SweepRecords:
    definition = space.definition
    _require_room(folder, definition)
    with contextlib.ExitStack() as stack:
        # A cluster that is not there leaves no new folder, and a finished sweep needs none.
        pool = None if folder.definition.exists() else _open_pool(stack, space)
        stack.enter_context(RunFolder(folder.path).locked())
        _require_room(folder, definition)
        folder.write_definition(definition)
        agenda = Agenda(folder, space)
        if agenda.has_more():
            pool = pool or _open_pool(stack, space)
            yield from _work(folder, definition, agenda, pool)
        outcomes = ranked(folder, agenda.trials, definition.seeds)
        if outcomes[0].score is None:
            failure = agenda.failures[0]
            raise (UserError if failure.is_mistake else RunError)(
                f"No trial in {folder.path} finished. The first failure:\n{failure.text}"
            )
        write_atomically(folder.best, best_recipe(definition, outcomes[0]).encode())
    yield Findings(folder, definition, outcomes)


def _require_room(folder: SweepFolder, definition: Definition) -> None:
    if not folder.definition.exists():
        RunFolder(folder.path).require_free("Choose another --out.")
    elif not folder.read_definition().is_same_as(definition):
        raise UserError(
            f"{folder.path} holds a sweep with other settings, and is never overwritten. "
            f"Choose another --out, or continue it with `{command('resume', folder.path)}`."
        )


def _open_pool(stack: contextlib.ExitStack, space: Space) -> Pool:
    effort = space.definition.effort
    # A server plays one game at a time.
    most = 1 if isinstance(space.source, ServerSource) else space.size * effort.seeds
    pool: Pool
    if effort.ray is None:
        pool = LocalPool(min(most, effort.jobs or max(1, core_count() // space.needs.cores)))
    else:
        pool = ClusterPool(effort.ray, Parcel.of(space.source), space.needs, effort.jobs, most)
    stack.callback(pool.close)
    return pool


def _work(folder: SweepFolder, definition: Definition, agenda: Agenda, pool: Pool) -> SweepRecords:
    way_on = f"Continue with `{command('resume', folder.path)}`."
    if definition.game.startswith(FUNCTION):
        way_on = f"Continue with the same call and out={str(folder.path)!r}."
    left = f"{agenda.total - agenda.settled:,} of " * bool(agenda.settled)
    yield Note(f"Training {left}{agenda.total:,} runs in {folder.path}, {pool.size} at a time.")
    try:
        yield from Scheduler(agenda, pool).run()
    except KeyboardInterrupt:
        raise Interrupted(f"Stopped. {way_on}", signal.SIGINT) from None
    except RunError as error:
        raise RunError(f"{error}\n{way_on}") from error.__cause__
