"""From a game and the user's wishes to a complete config, by rule and never by timing."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import torch

from playlearn.adapters.contract import Source
from playlearn.adapters.registry import find_game
from playlearn.adapters.scout import Scouting, scout
from playlearn.agents.registry import AGENTS
from playlearn.core.errors import UserError, unknown
from playlearn.core.settings import change
from playlearn.nets.settings import Precision
from playlearn.runs.config import OWN_LOOP, Config, GameRecord, Settings

_MOST_PROCESSES = 64
DEFAULT_STEPS = 1_000_000
PIXEL_DEFAULTS = {
    "net.hidden": [256],
    "dqn.batch": 64,
    "dqn.replay": 100_000,
    "dqn.rate": 1e-3,
}


class Plan(NamedTuple):
    config: Config
    scouting: Scouting


def core_count() -> int:
    return (
        len(os.sched_getaffinity(0))
        if hasattr(os, "sched_getaffinity")
        else psutil.cpu_count() or 1
    )


def fastest_precision() -> Precision:
    """bfloat16 where the CPU multiplies it natively. Emulated, it is slower than float32."""
    able = torch.cpu.get_capabilities()
    return "bfloat16" if able.get("avx512_bf16") or able.get("amx_bf16") else "float32"


def layer_settings(obs: str, *layers: Mapping[str, Any]) -> Settings:
    """The defaults for this kind of observation, then each layer of changes in turn."""
    settings = change(Settings(), PIXEL_DEFAULTS if obs == "pixels" else {})
    for layer in layers:
        settings = change(settings, layer)
    if settings.algo not in AGENTS:
        raise unknown("algorithm", settings.algo, AGENTS)
    return settings


def describe_game(source: Source, settings: Settings, draws: bool = True) -> Config:
    game = GameRecord(name=source.name, actions=source.actions, rules=source.rules, draws=draws)
    return Config.of(settings, game)


def scout_game(source: Source, config: Config) -> Scouting:
    return scout(source, config.action_numbers, config.vision, config.obs)


def plan(source: Source, wishes: Mapping[str, Any]) -> Plan:
    """Look at the game briefly and settle every setting that `wishes` leaves open."""
    preset = dict(source.preset)
    if wishes.get("seconds") is not None:
        preset.pop("steps", None)
    scouting = scout_game(source, describe_game(source, layer_settings("auto", preset, wishes)))
    obs = scouting.sight.obs
    settings = settle(layer_settings(obs, preset, wishes), obs, source.isolated)
    return Plan(describe_game(source, settings, scouting.draws), scouting)


def settle(settings: Settings, obs: str, isolated: bool) -> Settings:
    """Fill in the budget, and split the cores between the games and the learner."""
    if isolated and (settings.copies or 0) > _MOST_PROCESSES:
        raise UserError(
            f"Each copy of this game is a process, so copies can be {_MOST_PROCESSES} at most."
        )
    cores = core_count()
    # A copy with a process of its own costs memory and a context switch at every step.
    copies = settings.copies or (min(16, max(8, cores)) if isolated else 16)
    workers = min(8, cores - 1 if obs == "objects" else cores // 2)
    # Learning from objects takes about half as long as stepping. With few cores the learner
    # would wait, so it also plays some copies.
    spare_time = max(0.0, 1.6 / cores - 0.5) if obs == "objects" else 0.0
    by_rule = {
        "steps": None if settings.seconds else DEFAULT_STEPS,
        "copies": copies,
        "workers": workers,
        "local_copies": 0 if isolated else round(copies * spare_time),
        "threads": 1 if obs == "objects" else min(8, cores - workers),
        "precision": fastest_precision(),
    }
    unset = {name: value for name, value in by_rule.items() if getattr(settings, name) is None}
    return change(settings, unset | {"obs": obs})


def find_trained_game(record: GameRecord, name: str | None = None) -> Source:
    """The game a run was trained on, or one called `name` with the same controls and picture."""
    if record.name == OWN_LOOP:
        raise UserError("A Learner saved this run, so it has no game. Open it with Learner.load.")
    if not name and Path(record.name).is_absolute() and not Path(record.name).exists():
        raise UserError(
            f"This run's game is no longer at {record.name}. Give its new path with --game or, "
            "to resume, as game.name in the run's config.toml."
        )
    source = find_game(name or record.name)
    for rule in record.rules | source.rules:
        trained, now = record.rules.get(rule), source.rules.get(rule)
        if trained != now:
            raise UserError(
                f"This run was trained with {rule} = {trained!r}, but {source.name} has "
                f"{rule} = {now!r}. Use the same, or train again."
            )
    return source
