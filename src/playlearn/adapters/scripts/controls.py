"""A virtual keyboard and mouse, whose state and events always agree."""

from collections.abc import Iterable, Iterator
from typing import Any

import pygame
from pygame.event import Event

from playlearn.adapters.scripts.clock import VirtualTime
from playlearn.adapters.scripts.display import Display
from playlearn.adapters.scripts.events import EventQueue
from playlearn.adapters.scripts.keys import KEY_CONSTANTS, MOUSE_BUTTONS, POINTER_MOVES
from playlearn.adapters.scripts.patching import replace, returning
from playlearn.adapters.scripts.runner import Runner

_POINTER_FRAMES_ACROSS = 60
_SCANCODE_COUNT = 512
_CODES = {name: getattr(pygame, constant) for name, constant in KEY_CONSTANTS.items()}
_SCANCODES = {code: getattr(pygame, f"KSCAN_{name.upper()}", 0) for name, code in _CODES.items()}
_MODIFIERS = {
    name: getattr(pygame, f"KMOD_{name.upper()}")
    for name in ("lshift", "rshift", "lctrl", "rctrl", "lalt", "ralt")
}


class KeyState:
    """What `key.get_pressed` returns: indexed by key code, however large."""

    def __init__(self, names: Iterable[str]) -> None:
        self._codes = {_CODES[name] for name in names if name in _CODES}

    def __getitem__(self, code: int) -> bool:
        return code in self._codes

    def __len__(self) -> int:
        return _SCANCODE_COUNT

    def __iter__(self) -> Iterator[bool]:
        down = {_SCANCODES[code] for code in self._codes}
        return (scancode in down for scancode in range(_SCANCODE_COUNT))


class Controls:
    def __init__(
        self, runner: Runner, time: VirtualTime, queue: EventQueue, display: Display
    ) -> None:
        self._runner = runner
        self._time = time
        self._queue = queue
        self._display = display
        self.reset()

    def reset(self) -> None:
        self._down: tuple[str, ...] = ()
        self._state = KeyState(())
        self._just_pressed: list[str] = []
        self._just_released: list[str] = []
        self._position: tuple[int, int] | None = None
        self._motion = (0, 0)
        self._repeat = (0, 0)
        self._repeating: tuple[str, float] | None = None

    def install(self) -> None:
        replace(
            pygame.key,
            get_pressed=self._key_state,
            get_just_pressed=lambda: KeyState(self._just_pressed),
            get_just_released=lambda: KeyState(self._just_released),
            get_mods=self._modifiers,
            set_repeat=self._set_repeat,
            get_repeat=lambda: self._repeat,
            get_focused=returning(True),
        )
        replace(
            pygame.mouse,
            get_pressed=self._button_state,
            get_just_pressed=lambda: _buttons(self._just_pressed, 5),
            get_just_released=lambda: _buttons(self._just_released, 5),
            get_pos=lambda desktop=False: self.position,
            set_pos=self._set_position,
            get_rel=self._take_motion,
            get_focused=returning(True),
            set_visible=returning(True),
            set_cursor=returning(),
            set_relative_mode=returning(),
        )
        replace(pygame.event, set_grab=returning())
        replace(pygame.joystick, get_count=returning(0))

    @property
    def position(self) -> tuple[int, int]:
        width, height = self._display.size
        return self._position or (width // 2, height // 2)

    def hold(self, held: tuple[str, ...], tapped: tuple[str, ...] = ()) -> None:
        """Have just these keys down, pressing the tapped ones afresh. Releases go first."""
        if held == self._down and not tapped:
            return
        for name in self._down:
            if name not in held:
                self._change(name, down=False)
        for name in held + tapped:
            if name not in self._down:
                self._change(name, down=True)
        self._state = KeyState(self._down)

    def move_pointer(self, x: int, y: int) -> None:
        width, height = self._display.size
        before = self.position
        self._position = x, y = min(max(x, 0), width - 1), min(max(y, 0), height - 1)
        moved = (x - before[0], y - before[1])
        self._motion = (self._motion[0] + moved[0], self._motion[1] + moved[1])
        buttons = _buttons(self._down, 3)
        self._post(pygame.MOUSEMOTION, pos=(x, y), rel=moved, buttons=buttons, touch=False)

    def before_frame(self) -> None:
        for name in self._down:
            if name in POINTER_MOVES:
                pixels = max(self._display.size) // _POINTER_FRAMES_ACROSS
                (x, y), (right, down) = self.position, POINTER_MOVES[name]
                self.move_pointer(x + right * pixels, y + down * pixels)
        if self._repeating and self._repeating[1] <= self._time.now_ms:
            name, due = self._repeating
            self._post_key(pygame.KEYDOWN, name)
            self._repeating = (name, due + self._repeat[1])

    def after_frame(self) -> None:
        self._just_pressed.clear()
        self._just_released.clear()

    def _change(self, name: str, down: bool) -> None:
        others = tuple(other for other in self._down if other != name)
        self._down = (*others, name) if down else others
        (self._just_pressed if down else self._just_released).append(name)
        if name in MOUSE_BUTTONS:
            kind = pygame.MOUSEBUTTONDOWN if down else pygame.MOUSEBUTTONUP
            self._post(kind, pos=self.position, button=MOUSE_BUTTONS[name], touch=False, clicks=1)
        elif name in _CODES:
            self._post_key(pygame.KEYDOWN if down else pygame.KEYUP, name)
            if down and self._repeat[0]:
                self._repeating = (name, self._time.now_ms + self._repeat[0])
            elif self._repeating and self._repeating[0] == name:
                self._repeating = None

    def _post_key(self, kind: int, name: str) -> None:
        code = _CODES[name]
        character = chr(code) if code < 128 else ""
        mod = self._modifiers()
        self._post(kind, key=code, mod=mod, unicode=character, scancode=_SCANCODES[code])

    def _post(self, kind: int, **fields: object) -> None:
        self._queue.post(Event(kind, {"window": None, **fields}))

    def _key_state(self) -> KeyState:
        self._runner.polled(1)
        return self._state

    def _button_state(self, num_buttons: int = 3, desktop: bool = False) -> tuple[bool, ...]:
        self._runner.polled(1)
        return _buttons(self._down, num_buttons)

    def _modifiers(self) -> int:
        return sum(_MODIFIERS.get(name, 0) for name in self._down)

    def _set_repeat(self, delay: int = 0, interval: int = 0) -> None:
        self._repeat = (delay, interval or delay)
        self._repeating = None

    def _set_position(self, *position: Any) -> None:
        x, y = position[0] if len(position) == 1 else position
        self._position = (int(x), int(y))

    def _take_motion(self) -> tuple[int, int]:
        motion, self._motion = self._motion, (0, 0)
        return motion


def _buttons(names: Iterable[str], count: int) -> tuple[bool, ...]:
    down = {MOUSE_BUTTONS.get(name) for name in names}
    return tuple(button in down for button in range(1, count + 1))
