"""From a game and the user's wishes to a complete config."""

import math
import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import torch

from playlearn.adapters.contract import Source
from playlearn.adapters.gym.source import FUNCTION
from playlearn.adapters.registry import GameArgument, find_game
from playlearn.adapters.scout import Scouting, scout, seconds_per_step
from playlearn.agents.registry import AGENTS
from playlearn.agents.replay import frame_bytes
from playlearn.core.controls import Controls
from playlearn.core.errors import UserError
from playlearn.core.settings import change
from playlearn.core.wishes import parse_value
from playlearn.nets.devices import choose_device, require_device
from playlearn.nets.encoders import convolution_work
from playlearn.nets.registry import find_reader
from playlearn.nets.settings import Precision
from playlearn.runs.arenas import require_screen
from playlearn.runs.config import OWN_LOOP, Config, GameRecord, Settings
from playlearn.runs.layers import Layer, layer_settings
from playlearn.vision.sight import Sight

_MOST_PROCESSES = 64
_LIGHT_WEIGHTS, _HEAVY_WEIGHTS = 10_000, 100_000
_USUAL_REPLAY_BYTES = 2 * 2**30
_MOST_SEPARATE_COPIES = 256
# Asking a worker and hearing back takes about this long, however little it has to do.
_SECONDS_WORTH_A_WORKER = 1e-3


class Plan(NamedTuple):
    config: Config
    sight: Sight
    scouting: Scouting | None
    """None for features, which need no survey."""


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


def plan(
    source: Source, wishes: Layer, recipe: Layer | None = None, known: Sight | None = None
) -> Plan:
    """Settle every setting that is left open, after a look at the game unless it is `known`."""
    asked = {**(recipe or {}), **wishes}
    preset = dict(source.preset)
    if asked.get("obs", "auto") != "auto":
        # Whoever names objects gets the game's own list, where it has one.
        preset.pop("vision.from_picture", None)
    layers = preset, recipe or {}, wishes
    obs = str(asked.get("obs", "auto"))
    obs = source.usual_obs if obs == "auto" else obs
    first = _describe(source, layer_settings(obs, source.controls, *layers, {"obs": obs}))
    require_device(first.device)
    sight, scouting = (known, None) if known else sight_of(source, first)
    settings = layer_settings(sight.obs, source.controls, *layers, pictured=sight.has_picture)
    if not known and (settings.vision, settings.net.encoder) != (first.vision, first.net.encoder):
        # Some settings count only now that the kind of observation is known.
        sight, scouting = sight_of(source, _describe(source, change(settings, {"obs": sight.obs})))
    capacity = f"{settings.algo}.replay"
    usual = getattr(getattr(settings, settings.algo), "replay", None)
    if usual and not any(name.endswith(capacity) for name in asked):
        fitting = _USUAL_REPLAY_BYTES // frame_bytes(sight.spec(source.controls))
        settings = change(settings, {capacity: min(usual, fitting)})
    settings = settle(settings, sight, source)
    return Plan(
        _describe(source, settings, scouting.draws if scouting else not sight.features),
        sight,
        scouting,
    )


def _describe(source: Source, settings: Settings, draws: bool = True) -> Config:
    game = GameRecord(
        name=source.name,
        actions=source.actions,
        controls=source.controls,
        rules=source.rules,
        options={name: repr(value) for name, value in source.options.items()},
        draws=draws,
    )
    return Config.of(settings, game)


def sight_of(source: Source, config: Config) -> tuple[Sight, Scouting | None]:
    scouting = None
    if config.obs == "features":
        if not source.features:
            raise UserError(f"{source.name} has no features. Use --obs objects or pixels.")
        sight = Sight(config.vision, features=source.features)
    else:
        require_screen(source)
        if config.obs != "pixels" and not source.actions:
            raise UserError(
                "Objects need controls that are one list of actions. Use another --obs."
            )
        scouting = scout_game(source, config)
        sight = scouting.sight
    if config.algo != "aim":
        return for_encoder(sight, config), scouting
    if not (source.aiming and sight.features):
        raise UserError("aim is for the features of a game of shots, such as slingshot.")
    return replace(sight, aiming=source.aiming, offers=config.aim.offers), scouting


def for_encoder(sight: Sight, settings: Settings) -> Sight:
    reader = find_reader(settings.net.encoder)
    tabular = bool(reader and reader.reads_tables)
    if tabular and not (sight.layout or (sight.features and sight.features.categories)):
        name = settings.net.encoder.capitalize()
        raise UserError(f"{name} reads objects, and this agent would see {sight.describe()}.")
    return replace(sight, tabular=tabular)


def scout_game(source: Source, config: Config) -> Scouting:
    return scout(source, config.action_numbers, config.vision, config.obs)


def settle(settings: Settings, sight: Sight, source: Source | None = None) -> Settings:
    """Choose the device, and split the cores between the games and the learner.

    Whatever can change the weights is chosen by rule. Where copies step cannot, so that alone may
    depend on how long the game takes.
    """
    cores, obs = core_count(), sight.obs
    isolated, compiled = bool(source and source.isolated), bool(source and source.compiled)
    # A copy with a process of its own costs memory and a context switch at every step.
    copies = settings.copies or (min(16, max(8, cores)) if isolated else 16)
    most = _MOST_PROCESSES if isolated else _MOST_SEPARATE_COPIES
    if copies > most and not compiled:
        each = "is a process" if isolated else "steps by itself"
        raise UserError(f"Each copy of this game {each}, so copies can be {most} at most.")
    weights = sum(map(math.prod, pairwise(settings.net.hidden)))
    heavy = sight.has_picture or weights >= _HEAVY_WEIGHTS
    bursts = AGENTS[settings.algo].learns_in_bursts
    workers = 0 if compiled else min(8, cores // 2 if heavy and not bursts else cores - 1)
    threads = min(8, cores if bursts else cores - workers) if heavy else 1
    if source and obs == "features" and workers and settings.workers is None:
        worthwhile = int(copies * seconds_per_step(source) / _SECONDS_WORTH_A_WORKER)
        workers = min(workers, worthwhile)
    workers = workers if settings.workers is None else settings.workers
    # A small network learns in this share of the time that stepping takes. With few cores the
    # learner would wait, so it also plays some copies.
    learning = 0.25 if weights < _LIGHT_WEIGHTS else 0.4
    spare_time = 0.0 if heavy else max(0.0, (1 + learning) / cores - learning)
    local_share = 1 / (workers + 1) if bursts else spare_time
    work = convolution_work(sight.spec(Controls()), settings.net) if sight.has_picture else 0
    device = choose_device(settings.device, work)
    rounds = device == "cpu" and (heavy or sight.layout or sight.aiming)
    by_rule = {
        "copies": copies,
        "workers": workers,
        "local_copies": 0 if isolated else round(copies * local_share),
        "threads": threads,
        "precision": fastest_precision() if rounds else "float32",
    }
    unset = {name: value for name, value in by_rule.items() if getattr(settings, name) is None}
    return change(settings, unset | {"obs": obs, "device": device})


def find_trained_game(
    record: GameRecord, game: GameArgument | None = None, options: Mapping[str, Any] | None = None
) -> Source:
    """The game a run was trained on, or another with the same controls and picture.

    `options` change those that it was trained with.
    """
    if record.name == OWN_LOOP:
        raise UserError("A Learner saved this run, so it has no game. Open it with Learner.load.")
    if not game and record.name.startswith(FUNCTION):
        raise UserError(
            "A function built this run's game, and a run keeps no code. Pass the function again "
            "in Python, as game=..., or name a registered environment with --game gym:ID."
        )
    if not game and Path(record.name).is_absolute() and not Path(record.name).exists():
        raise UserError(
            f"This run's game is no longer at {record.name}. Give its new path with --game."
        )
    source = find_game(game or record.name)
    built = source.name.startswith(FUNCTION) and record.name.startswith(FUNCTION)
    trained_with = record.options if built or source.name == record.name else {}
    recorded = {name: parse_value(text) for name, text in trained_with.items()}
    if options := recorded | dict(options or {}):
        source = source.configured(options)
    require_same_rules(record, source)
    return source


def require_same_rules(record: GameRecord, source: Source) -> None:
    for rule in record.rules | source.rules:
        trained, now = record.rules.get(rule), source.rules.get(rule)
        if trained != now and rule.endswith("_space"):
            raise UserError(
                f"This run was trained on {record.name}, whose {rule.replace('_', ' ')} is not "
                f"that of {source.name}. Use the same, or train again."
            )
        if trained != now:
            raise UserError(
                f"This run was trained with {rule} = {trained!r}, but {source.name} has "
                f"{rule} = {now!r}. Use the same, or train again."
            )
