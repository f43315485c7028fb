"""The `playlearn` command: parse, delegate and print. Heavy imports wait until they are needed."""

import time

_STARTED = time.monotonic()

import errno
import json as jsonlib
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import App, CycloptsError, Parameter, validators

from playlearn.core.errors import PlaylearnError

app = App(
    name="playlearn",
    help="Point it at a game and it learns to play in minutes on an ordinary CPU.",
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_none",
    suppress_keyboard_interrupt=False,
)

Game = Annotated[
    str,
    Parameter(help="asteroids, platformer, slingshot, pong, atari:NAME, gym:ID or a game.toml."),
]
RunPath = Annotated[Path, Parameter(help="A run folder.")]
Trained = Annotated[
    Path, Parameter(help="A run folder, or the name of a game whose player is in the package.")
]
Changes = Annotated[
    list[str] | None,
    Parameter(consume_multiple=True, help="KEY=VALUE. `playlearn list --settings` shows the keys."),
]
Options = Annotated[list[str] | None, Parameter(consume_multiple=True, help="game.NAME=VALUE.")]
Moved = Annotated[str | None, Parameter(help="Where the game is now, if it has moved.")]
Skill = Annotated[str | None, Parameter(help="easy, medium or hard, which is the default.")]
Json = Annotated[bool, Parameter(help="Print one JSON object.")]


@app.command(sort_key=0)
def train(
    game: Game,
    /,
    *,
    recipe: str | None = None,
    algo: str | None = None,
    obs: str | None = None,
    steps: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    seed: int | None = None,
    out: Path | None = None,
    offline: Path | None = None,
    set: Changes = None,
    device: str | None = None,
    tensorboard: bool = False,
    render: bool = False,
) -> None:
    """Learn to play a game.

    Args:
        recipe: Named settings, or a TOML file of your own. `playlearn list` shows the names.
        algo: dqn, ppo, reinforce, ddpg, td3 or aim. By default, what suits the game.
        obs: What the agent sees: objects, pixels or features. By default, what suits the game.
        steps: The budget in decisions. The same seed then gives the same weights.
        seconds: The budget on the clock.
        target: Stop early once evaluation reaches this score.
        seed: 0 by default.
        out: The run folder, which must be new. By default one under runs/.
        offline: Learn from the transitions that this earlier run kept, with no new play.
        device: cpu, cuda, or auto for a GPU only where it helps.
        tensorboard: Also log to event files in the run folder.
        render: Show the game in a window while it learns.
    """
    from playlearn import api
    from playlearn.show.summaries import run_summary

    run = api.train(
        game,
        recipe=recipe,
        algo=algo,
        obs=obs,
        steps=steps,
        seconds=seconds,
        target=target,
        seed=seed,
        out=out,
        offline=offline,
        set=set,
        device=device,
        tensorboard=tensorboard,
        render=render,
        started=_STARTED,
    )
    print(run_summary(run))


@app.command(sort_key=1)
def resume(run: RunPath, /, *, game: Moved = None) -> None:
    """Continue a stopped run from its last checkpoint, or a stopped sweep."""
    if (run / "sweep.toml").exists():
        from playlearn.show.sweeps import resume_sweep

        print(resume_sweep(run, quiet=False))
        return
    from playlearn import api
    from playlearn.show.summaries import run_summary

    print(run_summary(api.resume(run, game=game, started=_STARTED)))


@app.command(name="eval", sort_key=2)
def evaluate(
    run: Trained,
    /,
    *,
    game: Moved = None,
    episodes: int | None = None,
    seed: int | None = None,
    skill: Skill = None,
    set: Changes = None,
    json: Json = False,
) -> None:
    """Score a trained player on fresh games.

    Args:
        episodes: How many games. By default as many as ended training, usually 10.
        seed: Chooses the games.
    """
    from playlearn import api

    scores = api.evaluate(run, game=game, episodes=episodes, seed=seed, skill=skill, set=set)
    print(jsonlib.dumps(scores.to_json()) if json else f"Score: {scores}")


@app.command(sort_key=3)
def watch(
    run: Trained,
    /,
    *,
    video: Path | None = None,
    game: Moved = None,
    episodes: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=100_000))] = 1,
    seconds: Annotated[float | None, Parameter(validator=validators.Number(gt=0, lte=1e9))] = None,
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
    crash: int | None = None,
    skill: Skill = None,
    set: Options = None,
) -> None:
    """See a trained player in a window, or record it.

    Args:
        video: Write this .gif or .mp4 instead of opening a window.
        episodes: How many games.
        seconds: Stop after this much play.
        seed: Chooses the games.
        crash: Replay this crash, as numbered at the end of training.
    """
    from playlearn import api

    lines = api.watch(
        run,
        video=video,
        game=game,
        episodes=episodes,
        seconds=seconds,
        seed=seed,
        crash=crash,
        skill=skill,
        set=set,
    )
    print(*lines, sep="\n")


@app.command(sort_key=4)
def play(
    game: Game,
    /,
    *,
    seed: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    set: Options = None,
) -> None:
    """Play a game yourself.

    Args:
        seed: Chooses the games. By default they differ each time.
    """
    from playlearn.adapters.registry import find_game
    from playlearn.core.wishes import only_game_options
    from playlearn.show import play

    for line in play.play(find_game(game, only_game_options(set)), seed):
        print(line, flush=True)


@app.command(sort_key=5)
def inspect(script: Annotated[Path, Parameter(help="The file that starts the game.")], /) -> None:
    """Play a PyGame script briefly and write a game.toml beside it."""
    from playlearn.adapters.scripts.inspection import inspect_script
    from playlearn.core.errors import command

    inspection = inspect_script(script)
    print(inspection.text)
    for doubt in inspection.doubts:
        print(f"Unsure: {doubt}")
    print(f"Wrote {inspection.path}\nNext:  {command('check', inspection.path)}")


@app.command(sort_key=6)
def check(
    game: Game,
    /,
    *,
    obs: str | None = None,
    set: Changes = None,
    picture: Path | None = None,
    json: Json = False,
) -> None:
    """Find out whether a game can be learnt, and what idle and random play score.

    Args:
        obs: What the agent sees: objects, pixels or features. By default, what suits the game.
        picture: Where to save the screen beside what the agent sees. NAME-check.png by default.
    """
    from playlearn.adapters.registry import find_game
    from playlearn.core.wishes import gather_wishes
    from playlearn.runs.check import check_game
    from playlearn.runs.storage import write_atomically
    from playlearn.show.displays import check_output_path
    from playlearn.show.picture import side_by_side
    from playlearn.show.summaries import check_summary, check_values

    wishes, options = gather_wishes(set, obs=obs)
    source = find_game(game, options)
    picture = picture or Path(f"{source.title}-check.png")
    check_output_path(picture, [".png"])
    found = check_game(source, wishes)
    print(jsonlib.dumps(check_values(found, picture)) if json else check_summary(found, picture))
    write_atomically(picture, side_by_side(found.screen, found.seen, found.scouting.sight))


@app.command(sort_key=7)
def report(run: RunPath, /, *others: RunPath, out: Path | None = None) -> None:
    """Write an HTML page about a run, or one that compares several.

    Args:
        others: More runs, to compare. A folder of runs stands for all of them.
        out: Where to write the page. By default report.html or comparison.html in RUN.
    """
    from playlearn import api

    print(f"Wrote {api.report(run, *others, out=out)}")


@app.command(sort_key=8)
def sweep(
    game: Game,
    /,
    *,
    vary: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    seeds: int | None = None,
    trials: int | None = None,
    jobs: int | None = None,
    ray: str | None = None,
    out: Path | None = None,
    recipe: str | None = None,
    algo: str | None = None,
    obs: str | None = None,
    steps: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    seed: int | None = None,
    set: Changes = None,
    device: str | None = None,
) -> None:
    """Try several settings and seeds. The other options are as for train.

    Args:
        vary: KEY=A,B,C for each setting. With --trials also KEY=LOW..HIGH or LOW..HIGH:log.
        seeds: How many seeds each setting is trained on.
        trials: Let Optuna pick this many settings, instead of trying every combination.
        jobs: How many runs at once. By default one for each core.
        ray: HOST:PORT of the head of a Ray cluster to run on.
        out: The sweep's folder. The same command resumes it.
    """
    from playlearn import api

    print(
        api.sweep(
            game,
            vary=vary,
            seeds=seeds,
            trials=trials,
            jobs=jobs,
            ray=ray,
            out=out,
            recipe=recipe,
            algo=algo,
            obs=obs,
            steps=steps,
            seconds=seconds,
            target=target,
            seed=seed,
            set=set,
            device=device,
        )
    )


@app.command(sort_key=9)
def export(run: Trained, /, *, out: Path, skill: Skill = None) -> None:
    """Write a trained player as an ONNX file.

    Args:
        out: The .onnx file.
    """
    from playlearn import api

    print(api.export(run, out, skill=skill))


@app.command(name="list", sort_key=10)
def list_all(*, settings: bool = False) -> None:
    """List the games, algorithms and recipes.

    Args:
        settings: List the settings and their defaults instead.
    """
    from playlearn.show.catalogue import games_and_algorithms, settings_and_defaults

    print(settings_and_defaults() if settings else games_and_algorithms())


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        _fail(str(error), 2)
    except PlaylearnError as error:
        _fail(str(error), error.exit_status)
    except OSError as error:
        # Libraries write too, such as Numba to its cache.
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        _fail(f"{error}. Make room and try again. A run that had begun can be resumed.", 1)
    except RuntimeError as error:
        # Numba's words for finding no folder in which to keep compiled code.
        if "no locator available" not in str(error):
            raise
        _fail("Compiled code has nowhere to go. Set NUMBA_CACHE_DIR to a writable folder.", 2)
    except KeyboardInterrupt as interrupt:
        _fail(str(interrupt) or "Stopped.", getattr(interrupt, "exit_status", 130))


def _fail(message: str, status: int) -> None:
    print(f"playlearn: {message}", file=sys.stderr)
    sys.exit(status)
