"""What a game's developer must know to feed an exported player and to read its answer."""

import json
import math
from collections.abc import Iterable, Iterator

from playlearn.adapters.gym.spaces import Actions, Part, Spaces
from playlearn.core.game import Spec
from playlearn.core.tables import COLUMNS
from playlearn.runs.config import Config
from playlearn.runs.policy import Policy
from playlearn.runs.stalls import STILL_DECISIONS
from playlearn.vision.frames import CHANNEL_WEIGHTS
from playlearn.vision.sight import REMEMBERED_ACTIONS, Sight
from playlearn.vision.slots import AVATAR_FEATURES, SLOT_FEATURES

INPUT, ACTION, RATINGS = "observation", "action", "ratings"
_POOLING = {
    "area": "the mean of its pixels",
    "max": "its brightest pixel",
    "sample": "its first pixel",
}
_ONLY_PLAYLEARN = "Only playlearn's vision builds this. A player of features or pixels needs none."


def input_shape(policy: Policy) -> tuple[int | str, ...]:
    """Of one observation. A single row has no axis for the stack."""
    shape = policy.sight.spec(policy.config.controls).shape
    if policy.sight.aiming:
        return "offers", shape[1]
    return shape[1:] if len(shape) == 2 else shape


def describe(policy: Policy) -> str:
    config, sight = policy.config, policy.sight
    spec, spaces = sight.spec(config.controls), Spaces.from_rules(config.game.rules)
    sections = {
        _title("Input", INPUT, spec.dtype, input_shape(policy)): _input(sight, spec, spaces),
        **_outputs(policy, spec, spaces.actions if spaces else None),
        "In play": _play(policy, spec),
    }
    listed = {title: [f"  {line}" for line in lines] for title, lines in sections.items()}
    return "\n".join("\n".join([title, *lines]) for title, lines in listed.items() if lines)


def facts(policy: Policy) -> dict[str, str]:
    """What a game may rather read than have copied into its code, as JSON."""
    game = policy.config.game
    known = {"actions": game.actions, "frame_skip": game.rules.get("frame_skip")}
    return {name: json.dumps(value) for name, value in known.items() if value}


def _title(role: str, name: str, dtype: str, shape: Iterable[int | str]) -> str:
    return f"{role} {name!r}: {dtype} [{', '.join(map(str, ('batch', *shape)))}]"


def _input(sight: Sight, spec: Spec, spaces: Spaces | None) -> Iterator[str]:
    if sight.aiming:
        yield f"A row for each shot on offer, of which the player weighs {sight.offers}."
        yield "Only playlearn's vision builds these."
    elif sight.features and spaces:
        yield "The environment's observation in one row, not normalised:"
        start = 0
        for part in spaces.observations.parts:
            yield f"{_span(start, part.size)}: {_part(part)}"
            start += part.size
    elif sight.features and not sight.features.categories:
        yield "The game's own features, not normalised."
    elif sight.features or sight.tabular:
        yield f"A table of {spec.shape[1] // COLUMNS} objects, a row of {COLUMNS} numbers each."
        yield "It is the game's own, not normalised." if sight.features else _ONLY_PLAYLEARN
    elif layout := sight.layout:
        slots, actions = layout.own_slots + layout.shared_slots, spec.controls.count
        yield f"{_span(0, AVATAR_FEATURES)}: the avatar"
        yield f"{_span(AVATAR_FEATURES, slots * SLOT_FEATURES)}: {slots} slots for other objects"
        yield (
            f"{_span(layout.features, REMEMBERED_ACTIONS * actions)}: the last "
            f"{REMEMBERED_ACTIONS} actions"
        )
        yield _ONLY_PLAYLEARN
    else:
        yield from _frames(sight)


def _span(start: int, size: int) -> str:
    return f"{start} to {start + size - 1}" if size > 1 else str(start)


def _part(part: Part) -> str:
    name = INPUT + "".join(f"[{key!r}]" for key in part.path)
    if part.sizes:
        options = ", then ".join(map(_span, part.starts, part.sizes))
        return f"{name}, one-hot over {options}"
    if part.picture and part.brightest:
        scaled = "" if part.is_bytes else f", times {255 / part.brightest:g} and rounded"
        return f"{name} as channels, rows and columns {list(part.picture)}{scaled}"
    return f"{name}, flattened row by row" if len(part.shape) > 1 else name


def _frames(sight: Sight) -> Iterator[str]:
    settings, (height, width) = sight.settings, sight.screen_shape[:2]
    left, top, crop_width, crop_height = settings.box(sight.screen_shape)
    red, green, blue = CHANNEL_WEIGHTS[settings.channel]
    if settings.stack > 1:
        yield f"The last {settings.stack} frames, oldest first. A game's first fills them all."
    yield f"To make a frame from the {width} x {height} RGB screen:"
    if settings.crop:
        yield f"- Crop to {crop_width} x {crop_height} at left {left}, top {top}."
    yield f"- A pixel's level is ({red} R + {green} G + {blue} B) / 256."
    yield (
        f"- Divide into {settings.size[0]} x {settings.size[1]} cells. Cell i of n starts at pixel "
        f"floor(i * length / n), and is {_POOLING[settings.pooling]}, rounded."
    )
    if settings.blank:
        yield f"- Set the levels {list(settings.blank)} to 0."
    if settings.binary:
        yield "- Set every level above 0 to 255."
    if settings.difference:
        yield "- Subtract the result of the decision before and halve, rounding towards 0."
        yield "  A game's first frame is all 0."


def _outputs(policy: Policy, spec: Spec, space: Actions | None) -> dict[str, Iterable[str]]:
    controls, config = spec.controls, policy.config
    action = _title("Output", ACTION, controls.dtype, space.shape if space else controls.shape)
    if policy.sight.aiming:
        return {
            action: ["The number of the best row."],
            _title("Output", RATINGS, "float32", ["offers"]): ["Each row's log-odds of a win."],
        }
    outputs: dict[str, Iterable[str]] = {action: [_action(config, space)]}
    if not controls.dials:
        order = f"actions {config.action_numbers}" if config.actions else "options in order"
        shape = *controls.shape, max(controls.choices)
        outputs[_title("Output", RATINGS, "float32", shape)] = [
            f"How it rates the {order}. It takes the highest."
        ]
    return outputs


def _action(config: Config, space: Actions | None) -> str:
    if space and space.high:
        low, high = ([float(f"{bound:g}") for bound in ends] for ends in (space.low, space.high))
        return f"The environment's own action, from {low} to {high}."
    if space:
        spans = ", ".join(map(_span, map(math.floor, space.low), space.sizes))
        return f"The environment's own action: {spans}."
    if config.controls.dials:
        return f"From -1 to 1: {', '.join(config.game.rules.get('controls', ['each dial']))}."
    return ", ".join(f"{number} {config.game.actions[number]}" for number in config.action_numbers)


def _play(policy: Policy, spec: Spec) -> Iterator[str]:
    config = policy.config
    if (frames := config.game.rules.get("frame_skip", 1)) > 1:
        yield f"Decide once every {frames} frames, and hold the action in between."
    if policy.plays_by_chance and spec.controls.dials:
        yield "playlearn's player adds noise to these actions."
    elif policy.plays_by_chance:
        yield f"playlearn's player draws its action from the softmax of {RATINGS!r} instead."
    if config.unstall and config.controls.kind == "discrete":
        yield (
            f"playlearn's player tries other actions after {STILL_DECISIONS} decisions on an "
            "unchanged screen. This file does not."
        )
