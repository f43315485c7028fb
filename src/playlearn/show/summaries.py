"""Results as the commands print them."""

from pathlib import Path
from typing import Any

from playlearn.adapters.crashes import Crash
from playlearn.core.errors import command
from playlearn.runs.check import Check
from playlearn.runs.folder import RunFolder
from playlearn.runs.records import CrashLog, Run
from playlearn.show.progress import clock


def _crash_line(crash: Crash) -> str:
    return f"{crash.error} ({crash.place}, after {len(crash.actions):,} decisions)"


def run_summary(run: Run) -> str:
    folder = RunFolder(run.path)
    target = folder.read_config().target
    lines = [f"Score: {run.scores}", f"Time:  {clock(run.seconds)} for {run.env_steps:,} steps"]
    if not run.env_steps:
        lines.append("Starting up took the whole budget, so nothing was learnt.")
    if target is not None:
        lines.append(f"The target of {target:g} was {'' if run.reached_target else 'not '}reached.")
    watch = command("watch", run.path)
    for number, crash in enumerate(CrashLog(folder).read(), 1):
        lines += [f"Crash: {_crash_line(crash)}", f"       See it with: {watch} --crash {number}"]
    return "\n".join([*lines, f"Next:  {watch}"])


def _questions(check: Check) -> dict[str, tuple[bool | None, str, str]]:
    """By JSON name: the answer, the question, and what to do if the answer is no."""
    return {
        "responds": (
            check.scouting.responds,
            "The controls change the game",
            "Check the keys, and that the start sequence gets past the menu.",
        ),
        "score_moves": (
            check.score_moves,
            "The score moves",
            "Check the score expression, unless points take skill from the start.",
        ),
        "episodes_end": (
            check.episodes_end,
            "Episodes end",
            "Every game was cut off. If this game can be lost, check its end condition.",
        ),
        "repeats": (
            check.scouting.repeats,
            "A seed repeats",
            "It can be learnt, but runs and crashes will not replay exactly.",
        ),
    }


def check_summary(check: Check, picture: Path) -> str:
    rows = [
        (question, {True: "yes", False: f"NO. {advice}", None: "cannot tell"}[answer])
        for answer, question, advice in _questions(check).values()
    ]
    obstacle = check.scouting.obstacle
    rows += [
        ("Doing nothing scores", str(check.idle)),
        ("Random play scores", str(check.random)),
        ("Speed", f"{check.steps_per_second:,.0f} decisions a second"),
        ("The agent sees", check.scouting.sight.describe() + (obstacle and f"; {obstacle}")),
        *(("Crash", _crash_line(crash)) for crash in check.crashes),
        ("Picture", str(picture)),
    ]
    return "\n".join(f"{label:<30}{text}" for label, text in rows)


def check_values(check: Check, picture: Path) -> dict[str, Any]:
    return {name: answer for name, (answer, _, _) in _questions(check).items()} | {
        "idle": check.idle.to_json(),
        "random": check.random.to_json(),
        "steps_per_second": check.steps_per_second,
        "obs": check.scouting.sight.obs,
        "crashes": [crash.traceback for crash in check.crashes],
        "picture": str(picture),
    }
