"""Finds the condition that holds when the game is over, and never during play."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from playlearn.adapters.scripts.inspection.findings import Finding
from playlearn.adapters.scripts.inspection.samples import (
    END_NAME,
    Episode,
    Sample,
    end_phrase,
    last_name,
)
from playlearn.adapters.scripts.variables import Value

_LOST = re.compile(r"dead|death|died|lost|lose|crash|collid|finish|close|(^|_)(over|end|done)")
_WON = re.compile(r"(^|_|game)(won|win|victory)$")
_PLAYING = re.compile(r"alive|active|playing|running|started|game_?on|in_?game|^(run|play)$")
_LIVES = re.compile(r"(lives|life|health|hp)(_?(left|count|remaining))?$")
_STATE = re.compile(r"state|mode|screen|scene|status|phase|menu|intro|title", re.IGNORECASE)
# A death animation may run this long between the flag and the message.
_LEAD_FRAMES = 300
# How far a condition is preferred. Reading text is reliable but costs speed.
_UNNAMED, _TEXT, _UNNAMED_FUNCTION, _CALL, _LIKELY, _STRONG = range(6)


class Condition(NamedTuple):
    source: str
    holds: Callable[[Sample], bool]
    strength: int


def find_ending(episodes: list[Episode], score: str, score_restarts: bool, code: str) -> Finding:
    opening = episodes[0].samples[0]
    ended = [episode for episode in episodes if episode.end is not None]
    if ended:
        return _explain(ended, episodes)
    if any(episode.script_ended and not episode.crash for episode in episodes):
        return Finding(None, "No `over` is needed: the script itself ends with the game.")
    observed = [
        condition
        for episode in episodes
        for condition in _conditions(opening, episode.samples[-1])
        if condition.strength >= _LIKELY and all(_is_final(condition, other) for other in episodes)
    ]
    unsure = "No game-over message was seen, so `over` rests on {}."
    if observed:
        source = max(observed, key=lambda condition: condition.strength).source
        return Finding(source, "This came true and stayed true.", unsure.format("a name alone"))
    if score_restarts:
        reason = "The game restarts by itself, which shows as the score falling back."
        return Finding(f"dropped({score})", reason)
    if guess := _guess(opening, code):
        return Finding(guess, "A guess from the code.", unsure.format("the code's wording alone"))
    return Finding(
        None,
        'No end was found. To add one: over = "lives == 0"',
        "The game never seemed to end. Episodes stop at `step_limit`, or if the score falls to 0.",
    )


def _explain(ended: list[Episode], episodes: list[Episode]) -> Finding:
    """Cover every end that was seen with as few conditions as possible."""
    sources: list[str] = []
    opening = episodes[0].samples[0]
    unexplained, doubt = ended, ""
    while unexplained:
        episode = unexplained[0]
        final = episode.samples[len(episode.play)]
        fitting = [
            condition
            for condition in _conditions(episode.samples[0], final)
            if all(_is_final(condition, other) for other in episodes)
            and (condition.strength >= _CALL or _marks_every_end(condition, ended))
        ]
        if phrase := end_phrase(final, episode.samples[0]):
            fitting.append(_shows(phrase))
        if not fitting:
            doubt = "The game sometimes ended in a way that no variable showed. Check `over`."
            unexplained = unexplained[1:]
            continue
        best = max(
            fitting,
            key=lambda condition: (
                sum(_holds_at_end(condition, other) for other in unexplained),
                condition.strength,
                # One that comes true well before the end may only mean "last life".
                -sum(condition.holds(sample) for other in ended for sample in other.play),
                -len(condition.source),
            ),
        )
        sources.append(best.source)
        unexplained = [other for other in unexplained[1:] if not _holds_at_end(best, other)]
    wins = [path for path, value in opening.values.items() if value is False]
    sources += [path for path in wins if _WON.search(last_name(path))][:1]
    reason = f"True when the game ended, in {len(ended)} trial games, and never during play."
    return Finding(" or ".join(dict.fromkeys(sources)) or None, reason, doubt)


def _conditions(opening: Sample, final: Sample) -> Iterator[Condition]:
    """Everything simple that is false in `opening` and true in `final`."""
    for token in final.tokens - opening.tokens:
        if token[0] == "function" and str(token[1]).isidentifier():
            yield _inside(str(token[1]))
        elif token[0] == "call":
            yield _called(str(token[1]))
    for path, value in final.values.items():
        before = opening.values.get(path, value)
        if before != value and (condition := _change(path, before, value)):
            yield condition


def _change(path: str, before: Value, after: Value) -> Condition | None:
    name = last_name(path)

    def condition(source: str, test: Callable[[Value], bool], strength: int) -> Condition:
        return Condition(source, lambda s: path in s.values and test(s.values[path]), strength)

    if path.startswith("len("):
        return None
    if isinstance(after, str):
        state = _LIKELY if _STATE.search(path) else _UNNAMED
        strength = max(_strength(after.lower()), state)
        return condition(f"{path} == {after!r}", lambda value: value == after, strength)
    if not before and (after is True or _strength(name)):
        strength = _strength(name) or (_LIKELY if _STATE.search(name) else _UNNAMED)
        return condition(path, bool, strength)
    if before in (True, 1) and not after and (after is False or _PLAYING.search(name)):
        strength = _LIKELY if _PLAYING.search(name) else _UNNAMED
        return condition(f"not {path}", lambda value: not value, strength)
    if isinstance(after, int | float) and after <= 0 and _LIVES.search(name):
        limit = "< 0" if after < 0 and "li" in name else "<= 0"
        top = -1 if limit == "< 0" else 0
        return condition(
            f"{path} {limit}", lambda v: isinstance(v, int | float) and v <= top, _LIKELY
        )
    if isinstance(after, int) and _STATE.search(name):
        return condition(f"{path} == {after}", lambda value: value == after, _LIKELY)
    return None


def _strength(name: str) -> int:
    if END_NAME.search(name):
        return _STRONG
    return _LIKELY if _LOST.search(name) else _UNNAMED


def _inside(function: str) -> Condition:
    strength = _strength(function.lower()) or (
        _LIKELY if _STATE.search(function) else _UNNAMED_FUNCTION
    )
    return Condition(
        f"inside({function!r})", lambda sample: ("function", function) in sample.tokens, strength
    )


def _called(function: str) -> Condition:
    return Condition(
        f"called({function!r})", lambda sample: ("call", function) in sample.tokens, _CALL
    )


def _shows(phrase: str) -> Condition:
    def holds(sample: Sample) -> bool:
        return phrase in " ".join(" ".join(text.string for text in sample.texts).lower().split())

    return Condition(f"shows({phrase!r})", holds, _TEXT)


def _holds_at_end(condition: Condition, episode: Episode) -> bool:
    return condition.holds(episode.samples[len(episode.play)])


def _is_final(condition: Condition, episode: Episode) -> bool:
    """Whether the condition, once true, stays true up to the end, and that comes soon."""
    samples = episode.samples[: len(episode.play) + 1]
    truths = [condition.holds(sample) for sample in samples]
    if True not in truths:
        return True
    first = truths.index(True)
    is_soon = episode.end is None or samples[-1].frame - samples[first].frame <= _LEAD_FRAMES
    return first > 0 and all(truths[first:]) and is_soon


def _marks_every_end(condition: Condition, ended: list[Episode]) -> bool:
    """The stricter test for a condition whose name says nothing."""
    return len(ended) > 1 and all(
        _holds_at_end(condition, episode) and not any(map(condition.holds, episode.play[:-1]))
        for episode in ended
    )


def _guess(opening: Sample, code: str) -> str:
    for path, value in opening.values.items():
        if value in (False, 0) and END_NAME.search(last_name(path)) and "len(" not in path:
            return path
    for path, value in opening.values.items():
        if type(value) is int and value > 0 and last_name(path) in ("lives", "life"):
            return f"{path} <= 0"
    return "shows('game over')" if re.search(r"['\"]game over", code, re.IGNORECASE) else ""
