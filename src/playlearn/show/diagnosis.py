"""Why a run did not learn, and what to try next.

Good runs also have some idle units, little entropy or hopeful values. So each symptom has two
limits, and a run that is doing well is held only to the far one.
"""

import math
import os
import shlex
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from playlearn.adapters.gym.source import FUNCTION
from playlearn.runs.config import Config
from playlearn.runs.policy import Policy
from playlearn.show.dossier import Dossier, lead

NO_LEAD = 1.0
"""A lead of up to this many standard errors is what luck gives."""

_LEAST_GAMES = 5
_LEAST_SAMPLES = 8
_COLLAPSED = 0.03


class _Limits(NamedTuple):
    overestimate: float
    dead_share: float
    steps_per_second: float


_STRICT, _LENIENT = _Limits(5, 0.8, 200), _Limits(100, 0.98, 30)


class Finding(NamedTuple):
    title: str
    evidence: str
    next_step: str

    def __str__(self) -> str:
        return f"{self.title}. {self.evidence}\n  Next: {self.next_step}"


def diagnose(path: str | os.PathLike[str]) -> list[Finding]:
    return examine(Dossier(Path(path)))


def examine(run: Dossier) -> list[Finding]:
    """Causes come before the poor score that they explain."""
    if not (config := run.config) or not run.env_steps:
        return []
    well = _is_doing_well(run)
    limits = _LENIENT if well else _STRICT
    no_reward = None if well else _no_reward(run, config)
    findings = (
        no_reward,
        _diverging(run, config, limits.overestimate),
        _dead_units(run, config, limits.dead_share),
        None if well else _collapsed_entropy(run, config),
        _slow_game(run, config, limits.steps_per_second),
        None if no_reward else _like_random(run, config),
    )
    return [finding for finding in findings if finding]


def _is_doing_well(run: Dossier) -> bool:
    if run.result and run.result.reached_target:
        return True
    scores = run.history.training("score")
    if not (run.result and run.baselines):
        early = scores.values[: max(2, len(scores.values) // 10)]
        return scores.late is not None and scores.late > early.mean() + 2 * early.std()
    floors = run.baselines.random, run.baselines.idle
    # The kept policy may be from before training fell apart.
    latest = run.history.evaluation("mean").values[-1:]
    fell = any(latest <= run.baselines.random.mean)
    return not fell and all(lead(run.result.scores, floor) > NO_LEAD for floor in floors)


def _check(config: Config) -> str:
    name = "GAME" if config.game.name.startswith(FUNCTION) else config.game.name
    return f"`{shlex.join(['playlearn', 'check', name])}`"


def _lower_rate(config: Config) -> str:
    return f"`--set {config.algo}.rate={config.agent_settings.rate / 10:.2g}`"


def _no_reward(run: Dossier, config: Config) -> Finding | None:
    history = run.history
    final = run.result.scores.scores if run.result else []
    scores = np.r_[history.training("score").values, history.evaluation("mean").values, final]
    games = history.training("episodes").values.max(initial=0)
    too_early = not (run.result or run.failure or games >= _LEAST_GAMES)
    if too_early or not len(scores) or scores.max() > 0 or not np.allclose(scores, scores[0]):
        return None
    return Finding(
        "No reward ever seen",
        f"Every game in {run.env_steps:,} steps scored {scores[0]:g}, so no action looked better "
        "than another.",
        f"See whether the score can move with {_check(config)}. If points take skill from the "
        "start, reward smaller steps towards them, or begin with an easier level.",
    )


def _like_random(run: Dossier, config: Config) -> Finding | None:
    result, baselines = run.result, run.baselines
    if not (result and baselines) or result.reached_target:
        return None
    if lead(result.scores, baselines.random) > NO_LEAD:
        return None
    return Finding(
        "No better than random",
        f"It scores {result.scores}, and random play scores {baselines.random}.",
        f"Train for longer, with `--steps {5 * run.env_steps}`. If the curve stays flat, see with "
        f"{_check(config)} whether the agent is shown what matters.",
    )


def _diverging(run: Dossier, config: Config, limit: float) -> Finding | None:
    history = run.history
    predicted = history.training("value").late
    returns = [history.training(f"{audit}_realised").values for audit in ("value", "start")]
    earned = np.abs(np.concatenate(returns)).max(initial=0)
    scores, lengths = history.training("score").values, history.training("length").values
    if len(scores) and len(scores) == len(lengths):
        # Past a time limit a return includes the agent's own value, so it can diverge too.
        horizon = 1 / max(1 - config.agent_settings.discount, 1e-6)
        penalties = config.reward.life_penalty + config.reward.death_penalty
        possible = np.max(np.abs(scores) * np.maximum(1, horizon / lengths)) + penalties
        earned = min(
            earned, horizon * (1 + penalties) if config.reward.scale == "sign" else possible
        )
    elif not earned:
        return None
    if predicted is None or abs(predicted) <= limit * max(earned, 1):
        return None
    double = config.algo == "dqn" and not config.dqn.double
    return Finding(
        "Values are diverging",
        f"It expects a return of {predicted:,.4g}, and play has earned at most {earned:,.3g}.",
        f"Lower the learning rate with {_lower_rate(config)}"
        + (", and add `--set dqn.double=true`." if double else "."),
    )


def _dead_units(run: Dossier, config: Config, limit: float) -> Finding | None:
    if run.samples is None or not run.folder.latest.exists():
        return None
    if len({sample.tobytes() for sample in run.samples}) < _LEAST_SAMPLES:
        return None
    policy = Policy.load(run.folder.latest)
    obs, strategy = torch.from_numpy(run.samples), policy.strategy
    with torch.inference_mode():
        # Each offer is a row of its own, and a few observations have thousands.
        inputs = strategy.normaliser(
            obs[:_LEAST_SAMPLES].flatten(0, 1) if policy.sight.aiming else obs
        )
        outputs = strategy.network.encoder(inputs).numpy()
    # The last layer is enough: behind a dead layer, every unit is constant.
    dead = np.ptp(outputs, axis=0) <= 1e-6 * np.abs(outputs).max(0)
    if dead.mean() < limit:
        return None
    return Finding(
        "Dead units",
        f"{dead.sum()} of the {len(dead)} units in the last hidden layer give the same output for "
        f"all of {len(inputs):,} real observations.",
        f"Lower the learning rate with {_lower_rate(config)}, or let units recover with "
        "`--set net.leak=0.05`.",
    )


def _collapsed_entropy(run: Dossier, config: Config) -> Finding | None:
    if (entropy := run.history.training("entropy").late) is None:
        return None
    if dials := config.controls.dials:
        spread = math.exp(min(entropy / dials, 10)) / math.sqrt(2 * math.pi * math.e)
        left = spread / config.agent_settings.spread
    else:
        most = sum(map(math.log, config.controls.choices))
        left = entropy / most if most else 1
    if left > _COLLAPSED:
        return None
    weight = max(0.05, 5 * config.agent_settings.entropy_weight)
    return Finding(
        "Entropy has collapsed",
        f"The policy has {left:.1%} of its randomness left, so it stopped exploring before it "
        "played well.",
        f"Reward exploring with `--set {config.algo}.entropy_weight={weight:g}`, or lower the "
        f"learning rate with {_lower_rate(config)}.",
    )


def _slow_game(run: Dossier, config: Config, limit: float) -> Finding | None:
    waiting, lines = run.times.get("game", 0), run.history.training("episodes")
    in_loop = sum(run.times.get(activity, 0) for activity in ("game", "acting", "learning"))
    if len(lines.values) < 2 or waiting <= in_loop / 2:
        return None
    # The median leaves out compiling, and the pauses for evaluation.
    seconds = np.median(np.diff(lines.seconds) / np.maximum(1, np.diff(lines.env_steps)))
    if seconds * limit <= 1:
        return None
    return Finding(
        "The game is too slow",
        f"Training made {1 / seconds:,.3g} steps a second, and spent {waiting / in_loop:.0%} of "
        "that time waiting for the game.",
        f"Play more copies at once with `--set workers={max(2, 2 * (config.workers or 0))}` if "
        "there are cores to spare, and remove sleeps and needless drawing from the game's loop.",
    )
