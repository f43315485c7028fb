"""Searches for the presses and clicks that lead from launch to play."""

import re
from dataclasses import dataclass
from time import process_time

from playlearn.adapters.scripts.inspection.trials import (
    IDLE,
    Shot,
    Start,
    Trace,
    freezes,
    leaves_scene,
    press,
    run_trial,
    steers,
)
from playlearn.adapters.scripts.keys import POINTER_MOVES
from playlearn.adapters.scripts.session import Session

_CPU_SECONDS = 15
_MAX_SCENES = 14
_MAX_STEPS = 4
_MAX_CLICKS = 8
# Long enough for a splash screen, or a countdown after the menu.
_WAITS = ("wait 70", "wait 200", "wait 400")
_INVITATION = re.compile(
    r"\b(start|begin|play|continue|new game|1 player|ready)\b|^(easy|go|single)\b"
)
_DETOUR = re.compile(r"quit|exit|option|setting|credit|help|about|back|score|shop|sound|music")
_MENU_FUNCTION = re.compile(r"menu|intro|splash|welcome|(title|start)_?screen", re.IGNORECASE)
_MENU_KEYS = ("space", "return")
_NEVER_STARTS = {"escape", "q", "pause", *POINTER_MOVES}


@dataclass
class Scene:
    """The game after `start`: what it does alone, and what each key does to it."""

    start: Start
    idle: Trace
    responses: dict[str, Trace]

    @property
    def steering(self) -> list[str]:
        return [key for key, trace in self.responses.items() if steers(self.idle, trace)]

    @property
    def invites(self) -> bool:
        return any(map(_looks_like_menu, self.idle.shots[:8]))

    @property
    def waits(self) -> list[str]:
        """Waits that may lead on, for a countdown or a menu that takes time to close."""
        menus = [_looks_like_menu(shot) for shot in self.idle.shots]
        if self.invites and not any(menus[-8:]):
            return [f"wait {len(menus) - menus[::-1].index(True)}"]
        return list(_WAITS) if not self.steering or (self.invites and self.start) else []

    @property
    def playability(self) -> tuple[bool, ...]:
        keys = [key for key in self.steering if key not in POINTER_MOVES]
        return bool(self.steering), not self.invites, bool(keys), self.idle.moves()


def find_opening(session: Session, keys: list[str], uses_mouse: bool) -> tuple[Scene, Scene]:
    """The first scene, and the one most like play."""
    deadline = process_time() + _CPU_SECONDS
    pending: list[Start] = [()]
    scenes: list[Scene] = []
    seen: set[object] = set()
    while pending and len(scenes) < _MAX_SCENES and (not scenes or process_time() < deadline):
        start = pending.pop(0)
        idle = run_trial(session, start, IDLE)
        look = (frozenset(idle.tokens()), idle.moves())
        only_waited = bool(start) and start[-1].startswith("wait")
        if start and (not idle.shots or (look in seen and not (only_waited and idle.moves()))):
            continue
        seen.add(look)
        scene = Scene(start, idle, {key: run_trial(session, start, press(key)) for key in keys})
        scenes.append(scene)
        if all(scene.playability):
            break
        if len(start) < _MAX_STEPS:
            onward = _ways_on(session, scene, uses_mouse)
            if not only_waited:
                onward += scene.waits
            # Depth first: the likeliest button of one menu, then that of the next.
            pending[:0] = [(*start, step) for step in onward]
    return scenes[0], max(scenes, key=lambda scene: (scene.playability, -len(scene.start)))


def _looks_like_menu(shot: Shot) -> bool:
    invited = any(_INVITATION.search(text.string.lower()) for text in shot.texts)
    return invited or bool(_MENU_FUNCTION.search(shot.innermost_function))


def _ways_on(session: Session, scene: Scene, uses_mouse: bool) -> list[str]:
    traces = {key: trace for key, trace in scene.responses.items() if key not in _NEVER_STARTS}
    if uses_mouse and scene.idle.shots:
        for click in _clicks(scene.idle, session.display.size):
            traces[click] = run_trial(session, (*scene.start, click), IDLE)
    ways = [step for step, trace in traces.items() if _leads_on(scene.idle, trace)]
    return sorted(ways, key=lambda step: (not traces[step].moves(), step not in _MENU_KEYS))


def _leads_on(idle: Trace, trace: Trace) -> bool:
    if trace.ended and len(trace.shots) < 3:
        return False
    wakes = not idle.moves() and trace.moves(start=-20)
    fades = trace.tokens() != idle.tokens() and not freezes(idle, trace)
    return wakes or fades or leaves_scene(idle, trace)


def _clicks(idle: Trace, size: tuple[int, int]) -> list[str]:
    """Clicks on wording, the most inviting first, and then on pictures that could be buttons."""
    shot = idle.shots[-1]
    labels = [text for text in shot.texts if not _DETOUR.search(text.string.lower())]
    labels.sort(key=lambda text: not _INVITATION.search(text.string.lower()))
    points = [(text.x, text.y) for text in labels]
    for _, x, y, width, height in shot.boxes:
        has_label = any(x <= t.x <= x + width and y <= t.y <= y + height for t in shot.texts)
        if 30 <= width < 0.8 * size[0] and 15 <= height < 0.5 * size[1] and not has_label:
            points.append((x + width / 2, y + height / 2))
    inside = [(int(x), int(y)) for x, y in points if 0 <= x < size[0] and 0 <= y < size[1]]
    return [f"click {x} {y}" for x, y in dict.fromkeys(inside)][:_MAX_CLICKS]
