"""Chooses the keys to play with, and whether each is held or tapped."""

import re

from playlearn.adapters.scripts.inspection.findings import Finding
from playlearn.adapters.scripts.inspection.opening import Scene
from playlearn.adapters.scripts.inspection.trials import (
    IDLE,
    TRIAL_FRAMES,
    Trace,
    press,
    run_trial,
    steers,
)
from playlearn.adapters.scripts.keys import KEY_CONSTANTS, POINTER_MOVES
from playlearn.adapters.scripts.session import Session

_ARROWS = ["left", "right", "up", "down"]
_LETTER_ARROWS = ["a", "d", "w", "s"]
# By custom these quit, pause, restart, mute or change the display.
_RESERVED = re.compile(r"escape|p|r|m|tab|pause|backspace|f\d+")
_MAX_CANDIDATES = 24
_LEAD_FRAMES = 14


def candidate_keys(source: str) -> list[str]:
    """Keys that the source mentions, in order of preference among those that do the same."""
    words = set(re.findall(r"\bK_\w+", source))
    for groups in re.findall(r"ord\(['\"](\w)['\"]\)|\b(?:keyboard|keys)\.(\w+)", source):
        name = "".join(groups)
        words |= {f"K_{name.lower()}", f"K_{name.upper()}"}
    named = [key for key, constant in KEY_CONSTANTS.items() if constant in words]
    usual = ["space", *_ARROWS, "return"]
    keys = [key for key in [*usual, *_LETTER_ARROWS] if key in named] + named
    keys = list(dict.fromkeys([*keys, *(["space"] if named else usual)]))[:_MAX_CANDIDATES]
    if uses_mouse_buttons(source):
        keys.append("mouse left")
    if re.search(r"mouse\.get_(pos|rel)|MOUSEMOTION|on_mouse_move", source):
        keys += POINTER_MOVES
    return keys


def uses_mouse_buttons(source: str) -> bool:
    return bool(re.search(r"MOUSEBUTTON|mouse\.get_(just_)?pressed|on_mouse_(down|up)", source))


def choose_keys(session: Session, first: Scene, scene: Scene) -> Finding:
    steering = [key for key in scene.steering if not _RESERVED.fullmatch(key)]
    distinct: dict[str, Trace] = {}
    for key in steering:
        _add_if_new(distinct, key, scene.responses[key])
    keys = list(distinct)
    keys += _keys_that_need_a_lead(session, scene, keys)
    if any(key in _ARROWS + _LETTER_ARROWS for key in keys):
        keys = [key for key in keys if key not in POINTER_MOVES]
    if not keys:
        guesses = [key for key in scene.responses if not _RESERVED.fullmatch(key)]
        doubt = "No key changed what is drawn, so `keys` only lists those that the code mentions."
        return Finding(guesses, "Keys that the code mentions.", doubt)

    names = {key: f"tap {key}" if _acts_once(session, scene, key) else key for key in keys}
    sideways = [key for key in ("left", "right", "a", "d") if names.get(key) == key][:2]
    triggers = [key for key in ("space", "mouse left") if key in names]
    triggers += [
        key
        for key in ("up", "w")
        if names.get(key, key) != key and not {"down", "s"} & names.keys()
    ]
    combined = [f"{move} + {names[trigger]}" for trigger in triggers[:1] for move in sideways]
    # A key that set a waiting game in motion, like a serve, is needed again after a lost life.
    if len(scene.start) == 1 and set(keys) & set(first.steering) - set(scene.start):
        serve = scene.start[0]
        if serve in first.responses and serve not in names:
            names[serve] = f"tap {serve}"
    doubt = ""
    if any({arrow, letter} <= names.keys() for arrow, letter in zip(_ARROWS, "adws", strict=True)):
        doubt = "The arrows and WASD do different things. If two people play, keep one's keys."
    reason = 'Keys that change play. A key is held down, or with "tap" pressed afresh each time.'
    return Finding([*names.values(), *combined], reason, doubt)


def _add_if_new(distinct: dict[str, Trace], key: str, trace: Trace) -> None:
    if not any(trace.looks_like(other) for other in distinct.values()):
        distinct[key] = trace


def _keys_that_need_a_lead(session: Session, scene: Scene, known: list[str]) -> list[str]:
    """Keys that work only later or after another, such as turning back in a snake game."""
    silent = [
        key
        for key, trace in scene.responses.items()
        if trace.looks_like(scene.idle) and not _RESERVED.fullmatch(key)
    ]
    found: list[str] = []
    leads = [[(key,)] * _LEAD_FRAMES for key in known[:4]] + [[()] * TRIAL_FRAMES]
    for lead in leads if silent else []:
        idle = _after(run_trial(session, scene.start, [*lead, *IDLE]), len(lead))
        if any(sort != "kind" for sort, _ in idle.tokens() - scene.idle.tokens(stop=_LEAD_FRAMES)):
            continue  # the game has ended, and keys mean something else now
        traces = {
            key: _after(run_trial(session, scene.start, [*lead, *press(key)]), len(lead))
            for key in silent
        }
        responding = [key for key in silent if not traces[key].looks_like(idle)]
        distinct = {
            key: _after(run_trial(session, scene.start, [*lead, *press(key)]), len(lead))
            for key in (known + found if responding else [])
        }
        for key in responding:
            if steers(idle, traces[key]):
                _add_if_new(distinct, key, traces[key])
        found += [key for key in responding if key in distinct]
        silent = [key for key in silent if key not in responding]
    return found


def _after(trace: Trace, frames: int) -> Trace:
    return Trace(trace.shots[frames:], trace.ended)


def _acts_once(session: Session, scene: Scene, key: str) -> bool:
    """Whether holding the key does no more than a brief press."""
    if key in POINTER_MOVES:
        return False
    brief = run_trial(session, scene.start, press(key, 3))
    held = run_trial(session, scene.start, press(key, TRIAL_FRAMES))
    if not brief.looks_like(held):
        return False
    if brief.looks_like(scene.idle):
        # It did nothing here, so go by how the game reads its keys.
        return "get_pressed" not in session.program.vocabulary and key not in _ARROWS
    return True
