"""The words of `keys` and `start`: key names, actions and start steps."""

import re
import string
from typing import NamedTuple

from playlearn.core.errors import UserError, unknown

# Our name for each key, and the name of its constant in pygame.
KEY_CONSTANTS = {
    **{key: f"K_{key}" for key in string.ascii_lowercase + string.digits},
    **{
        key: f"K_{key.upper()}"
        for key in (
            *("left", "right", "up", "down", "space", "return", "escape", "tab", "backspace"),
            *("lshift", "rshift", "lctrl", "rctrl", "lalt", "ralt", "capslock", "pause"),
            *("insert", "delete", "home", "end", "pageup", "pagedown"),
            *("comma", "period", "slash", "backslash", "semicolon", "quote", "backquote"),
            *("minus", "plus", "equals", "leftbracket", "rightbracket"),
            *("kp_enter", "kp_plus", "kp_minus", "kp_multiply", "kp_divide", "kp_period"),
            *(f"kp{digit}" for digit in range(10)),
            *(f"f{number}" for number in range(1, 13)),
        )
    },
}
MOUSE_BUTTONS = {"mouse left": 1, "mouse middle": 2, "mouse right": 3}
POINTER_MOVES = {
    "pointer left": (-1, 0),
    "pointer right": (1, 0),
    "pointer up": (0, -1),
    "pointer down": (0, 1),
}
_NAMES = [*KEY_CONSTANTS, *MOUSE_BUTTONS, *POINTER_MOVES]
_ALIASES = {
    **{"enter": "return", "esc": "escape", "spacebar": "space", "del": "delete"},
    **{"shift": "lshift", "leftshift": "lshift", "rightshift": "rshift"},
    **{"ctrl": "lctrl", "leftctrl": "lctrl", "rightctrl": "rctrl"},
    **{"alt": "lalt", "leftalt": "lalt", "rightalt": "ralt"},
    **{"mouse": "mouse left", "click": "mouse left"},
    **{f"mouse{button}": name for name, button in MOUSE_BUTTONS.items()},
    **{f"{way}arrow": way for way in ("left", "right", "up", "down")},
    **{f"arrow{way}": way for way in ("left", "right", "up", "down")},
    **{",": "comma", ".": "period", "/": "slash", ";": "semicolon", "=": "equals"},
    **{re.sub("[ _]", "", name): name for name in _NAMES},
}


class Action(NamedTuple):
    """Keys that stay down for a whole decision, and keys pressed afresh and released in it."""

    held: tuple[str, ...] = ()
    tapped: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return " + ".join([*self.held, *(f"tap {key}" for key in self.tapped)]) or "nothing"


class StartStep(NamedTuple):
    """Press `keys`, with the pointer at `position` if there is one, or else wait."""

    keys: tuple[str, ...] = ()
    position: tuple[int, int] | None = None
    wait_frames: int = 0


def key_name(text: str) -> str:
    """Our name for a key, however it is spelt: "Left", "K_LEFT" or "pygame.K_LEFT"."""
    bare = re.sub(r"^(pygame\.)?k_", "", text.strip().lower())
    name = _ALIASES.get(re.sub(r"[\s_-]", "", bare))
    if name is None:
        raise unknown("key", text.strip(), _NAMES)
    return name


def parse_action(text: str) -> Action:
    """Read "left", "tap space" or "left + tap space"."""
    held: list[str] = []
    tapped: list[str] = []
    for part in text.split("+"):
        verb, _, rest = " ".join(part.split()).partition(" ")
        if rest and verb.lower() in ("tap", "hold"):
            (tapped if verb.lower() == "tap" else held).append(key_name(rest))
        else:
            held.append(key_name(part))
    return Action(tuple(held), tuple(tapped))


def _is_whole(word: str) -> bool:
    return re.fullmatch(r"\d{1,5}", word) is not None


def parse_start_step(text: str) -> StartStep:
    """Read "wait 30", "click 300 400" or a key."""
    match text.lower().replace(",", " ").split():
        case ["wait", frames] if _is_whole(frames):
            return StartStep(wait_frames=int(frames))
        case ["click", x, y] if _is_whole(x) and _is_whole(y):
            return StartStep(("mouse left",), (int(x), int(y)))
        case ["wait", *_] | ["click", _, *_]:
            raise UserError(
                f'Cannot read the start step {text!r}. Write "wait FRAMES", "click X Y" or a '
                "key, with whole numbers below 100,000."
            )
    action = parse_action(text)
    return StartStep(action.held + action.tapped)
