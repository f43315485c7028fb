"""Short runs from one seed that differ only in their input, and what each of them showed."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from playlearn.adapters.scripts.keys import StartStep, parse_start_step
from playlearn.adapters.scripts.recorder import Text
from playlearn.adapters.scripts.session import Session

Start = tuple[str, ...]
# The keys that are down on each frame.
Plan = Sequence[tuple[str, ...]]

TRIAL_FRAMES = 48
_HOLD_FRAMES = 16


class Shot(NamedTuple):
    """One frame. `tokens` name what is there: kinds of object, wording and running functions."""

    boxes: tuple[tuple[float, ...], ...]
    texts: tuple[Text, ...]
    tokens: frozenset[tuple[str, object]]
    innermost_function: str


@dataclass(frozen=True)
class Trace:
    shots: tuple[Shot, ...]
    ended: bool

    def tokens(self, start: int | None = None, stop: int | None = None) -> set[tuple[str, object]]:
        return {token for shot in self.shots[start:stop] for token in shot.tokens}

    def moves(self, start: int | None = None, stop: int | None = None) -> bool:
        return len({shot.boxes for shot in self.shots[start:stop]}) > 1

    def looks_like(self, other: "Trace") -> bool:
        return [shot.boxes for shot in self.shots] == [shot.boxes for shot in other.shots]


def wording(text: str) -> str:
    """Text with its numbers masked, so that a changing score stays the same label."""
    return re.sub(r"\d+", "#", " ".join(text.lower().split()))


def press(key: str, frames: int = _HOLD_FRAMES) -> Plan:
    return [(key,)] * frames + [()] * (TRIAL_FRAMES - frames)


IDLE: Plan = [()] * TRIAL_FRAMES


def steps(start: Iterable[str]) -> list[StartStep]:
    return [parse_start_step(step) for step in start]


def take_shot(session: Session) -> Shot:
    shown = session.recorder.shown
    tokens: set[tuple[str, object]] = {("kind", mark[0]) for mark in shown.marks}
    tokens |= {("text", wording(text.string)) for text in shown.texts if text.string.strip()}
    functions = [frame.f_code.co_name for frame in session.runner.stack()]
    tokens |= {("function", name) for name in functions}
    tokens |= {("call", name) for name in session.program.calls}
    boxes = tuple((mark[0], *mark[2:]) for mark in shown.marks)
    return Shot(boxes, tuple(shown.texts), frozenset(tokens), functions[0] if functions else "")


def run_trial(session: Session, start: Start, plan: Plan, seed: int = 0) -> Trace:
    session.launch(seed, steps(start))
    shots = []
    for keys in plan:
        session.controls.hold(keys)
        if not session.frame():
            break
        shots.append(take_shot(session))
    return Trace(tuple(shots), ended=not session.running)


def leaves_scene(idle: Trace, trace: Trace) -> bool:
    """Whether something that stays while idle has gone for good, as a menu does."""
    third = TRIAL_FRAMES // 3
    lasting = idle.tokens(stop=third) & idle.tokens(start=-third)
    final = trace.tokens(start=-third)
    gone = lasting - final
    # Small pictures come and go in play too, as when a sprite turns to face the other way.
    banners = {("kind", box[0]) for shot in idle.shots[:1] for box in shot.boxes if box[3] >= 100}
    return any(token[0] in ("text", "function") or token in banners for token in gone)


def freezes(idle: Trace, trace: Trace) -> bool:
    """Whether the input stopped everything at once, as a pause key does."""
    newly_shown = trace.tokens() - idle.tokens()
    says_so = any(sort != "kind" and "pause" in str(name) for sort, name in newly_shown)
    stands_still = len(trace.shots) > 8 and not trace.moves(2, _HOLD_FRAMES)
    return says_so or (stands_still and idle.moves(2, _HOLD_FRAMES))


def steers(idle: Trace, trace: Trace) -> bool:
    """Whether the input changed play itself, rather than quitting, pausing or leaving a menu."""
    if (trace.ended and len(trace.shots) < 3) or freezes(idle, trace):
        return False
    pairs = zip(idle.shots, trace.shots, strict=False)
    changed = [(before, after) for before, after in pairs if before.boxes != after.boxes]
    if not changed:
        return False
    # A play key may lead to death later, but it begins by moving what is already there.
    before, after = changed[0]
    return before.tokens == after.tokens or not leaves_scene(idle, trace)
