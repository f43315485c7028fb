"""Chooses the keys to play with, and whether each is held or tapped."""

import re
from itertools import takewhile

from playlearn.adapters.scripts.inspection.findings import Finding
from playlearn.adapters.scripts.inspection.opening import Scene
from playlearn.adapters.scripts.inspection.trials import (
    IDLE,
    TRIAL_FRAMES,
    Plan,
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
_TWO_SETS = "The arrows and WASD do different things. If two people play, keep one's keys."
_MAX_CANDIDATES = 24
_LEAD_FRAMES = (1, 14)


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
    triggers: list[str] = [key for key in ("space", "mouse left") if key in names]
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
        doubt = _TWO_SETS
    reason = 'Keys that change play. A key is held down, or with "tap" pressed afresh each time.'
    return Finding([*names.values(), *combined], reason, doubt)


def one_side_only(keys: Finding, contestant: str) -> Finding:
    """In a game for two, keep the keys of the player whose score is `contestant`."""
    if not (contestant and keys.doubt == _TWO_SETS and isinstance(keys.value, list)):
        return keys
    # By custom the first player sits on the left of the keyboard.
    others = _ARROWS if re.search(r"left|1|one|_a$|\[0\]", contestant, re.I) else _LETTER_ARROWS
    kept = [action for action in keys.value if not set(action.split()) & set(others)]
    doubt = "Two people play this game. Only one side's keys are listed; the other stands still."
    return Finding(kept, keys.reason, doubt)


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
    leads: list[Plan] = [[(key,)] * frames for frames in _LEAD_FRAMES for key in known[:4]]
    for lead in [*leads, IDLE]:
        if not silent:
            break
        responses = _responses_after(session, scene, lead, silent)
        if responses:
            distinct = _responses_after(session, scene, lead, known + found)
            for key, trace in responses.items():
                _add_if_new(distinct, key, trace)
            found += [key for key in responses if key in distinct]
            silent = [key for key in silent if key not in responses]
    return found


def _responses_after(
    session: Session, scene: Scene, lead: Plan, keys: list[str]
) -> dict[str, Trace]:
    """What each key does after `lead`, for those that steer before the game is lost."""
    usual = scene.idle.tokens(stop=3)
    shots = run_trial(session, scene.start, [*lead, *IDLE]).shots
    in_play = takewhile(lambda shot: all(sort == "kind" for sort, _ in shot.tokens - usual), shots)
    window = slice(len(lead), len(list(in_play)))
    idle = Trace(shots[window], ended=False)
    traces = {
        key: Trace(run_trial(session, scene.start, [*lead, *press(key)]).shots[window], ended=False)
        for key in (keys if idle.shots else [])
    }
    return {key: trace for key, trace in traces.items() if steers(idle, trace)}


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
