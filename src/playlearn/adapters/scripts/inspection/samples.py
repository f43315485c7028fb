"""Random play, sampled for the variables and text from which score and ending are inferred."""

import random
import re
from dataclasses import dataclass, field
from time import process_time
from typing import NamedTuple

from playlearn.adapters.scripts.expressions import Scope
from playlearn.adapters.scripts.inspection.trials import Start, steps, take_shot
from playlearn.adapters.scripts.keys import Action
from playlearn.adapters.scripts.recorder import Text
from playlearn.adapters.scripts.session import Session
from playlearn.adapters.scripts.variables import Value, live_values
from playlearn.core.errors import UserError

END_WORDING = re.compile(
    r"game\s*over|you\s+(have\s+)?(lost|lose|died|are dead|crashed|win|won)|crashed|\bwins\b"
    r"|(try|play)\s+again|restart|retry|final score|time'?s up",
    re.IGNORECASE,
)
END_NAME = re.compile(r"game_?over|game_?end|end_?(game|screen)|game_?lost|death_?screen", re.I)

_PLAY_FLAG = re.compile(r"(is_?)?(game_?(active|on|running|started)|playing|in_?game)")

_CPU_SECONDS = 6
_EPISODES = 8
_EPISODE_FRAMES = 8000
_FRAMES_PER_SAMPLE = 4
# Once this many samples are in, an episode is sampled more thinly.
_DENSE_SAMPLES = 150
_SAMPLES_AFTER_END = 3

Tokens = frozenset[tuple[str, object]]


class Sample(NamedTuple):
    frame: int
    values: dict[str, Value]
    texts: tuple[Text, ...]
    tokens: Tokens


@dataclass
class Episode:
    """`end` is the first sample at which the game is plainly over, if there is one."""

    samples: list[Sample] = field(default_factory=list)
    end: int | None = None
    script_ended: bool = False
    crash: str = ""

    @property
    def play(self) -> list[Sample]:
        return self.samples[: self.end]


def last_name(path: str) -> str:
    """The final word of a variable's path, in lower case: "score" for `game.stats['Score']`."""
    words = re.findall(r"[^\W\d]\w*", path)
    return str(words[-1]).lower() if words else ""


def may_end_game(function: str) -> bool:
    """Whether a call to a function of this name suggests that the game has just ended."""
    if re.match(r"_?(check|is|test|update|handle)", function):
        return False
    return bool(END_NAME.search(function) or re.fullmatch(r"re(set|start)_?game", function, re.I))


def end_phrase(sample: Sample, opening: Sample) -> str:
    """The words that announce the end, leaving out any that were on screen from the first."""
    phrases = [
        [" ".join(found[0].lower().split()) for found in END_WORDING.finditer(text)]
        for text in (" ".join(text.string for text in each.texts) for each in (sample, opening))
    ]
    return next((phrase for phrase in phrases[0] if phrase not in phrases[1]), "")


def play_randomly(
    session: Session, start: Start, actions: list[Action], menu: Tokens
) -> list[Episode]:
    """`menu` holds the tokens seen only before play: their return also marks the end."""
    deadline = process_time() + _CPU_SECONDS
    episodes: list[Episode] = []
    for seed in range(_EPISODES):
        remaining = deadline - process_time()
        if remaining <= 0:
            break
        session.launch(seed, steps(start))
        # One episode is idle: it often reaches an end that busy play keeps putting off.
        choices = [Action()] if seed == 1 else [Action(), *actions]
        episode = Episode()
        try:
            _play(session, episode, choices, menu, random.Random(seed), remaining / 2 + 0.2)
        except UserError as refusal:
            episode.crash = " ".join(str(refusal).split())
        if episode.samples:
            episodes.append(episode)
    return episodes


def _play(
    session: Session,
    episode: Episode,
    actions: list[Action],
    menu: Tokens,
    chance: random.Random,
    seconds: float,
) -> None:
    samples = episode.samples
    deadline = process_time() + seconds
    action = Action()
    keep_share = chance.choice((0.3, 0.6, 0.85))
    for frame in range(_EPISODE_FRAMES):
        if frame % _FRAMES_PER_SAMPLE == 0:
            if chance.random() > keep_share:
                action = chance.choice(actions)
            session.controls.hold(*(action if episode.end is None else Action()))
        if not session.frame() or process_time() > deadline:
            break
        shot = take_shot(session)
        period = _FRAMES_PER_SAMPLE * (1 if len(samples) < _DENSE_SAMPLES else 4)
        is_new_scene = not samples or any(
            token[0] != "kind" or token in menu for token in shot.tokens ^ samples[-1].tokens
        )
        if not is_new_scene and (frame + 1) % period:
            continue
        values = live_values(Scope(session), session.program.modules)
        samples.append(Sample(frame, values, shot.texts, shot.tokens))
        if episode.end is None and _is_plainly_over(samples[-1], samples[0], menu):
            episode.end = len(samples) - 1
        if episode.end is not None and len(samples) > episode.end + _SAMPLES_AFTER_END:
            break
    episode.script_ended = not session.running
    episode.crash = session.crash()


def _is_plainly_over(sample: Sample, opening: Sample, menu: Tokens) -> bool:
    new = sample.tokens - opening.tokens
    return (
        bool(end_phrase(sample, opening))
        or (bool(menu) and len(menu & new) > len(menu) / 2)
        or any(sort in ("function", "call") and may_end_game(str(name)) for sort, name in new)
        or any(
            _announces_end(path, value)
            for path, value in sample.values.items()
            if opening.values.get(path, value) != value
        )
    )


def _announces_end(path: str, value: Value) -> bool:
    """Whether a variable's change to this value says, by name, that the game is over."""
    if isinstance(value, str):
        return bool(END_NAME.search(value))
    if value is False:
        return bool(_PLAY_FLAG.fullmatch(last_name(path)))
    return bool(value and isinstance(value, int) and END_NAME.search(last_name(path)))
