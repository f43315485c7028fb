"""Finds the score by matching the numbers that are drawn with the variables that hold them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from playlearn.adapters.scripts.inspection.findings import Finding
from playlearn.adapters.scripts.inspection.samples import Episode, Sample, last_name

_SCORE = re.compile(r"score|point|pts|punt|pont|punkt")
_ACHIEVEMENT = re.compile(r"dodge|coin|kill|caught|catch|eaten|collect|dist|pass|hits|lines|count")
_NOT_SCORE = re.compile(
    r"high|hi_|hiscore|\bhi\b|best|top|record|max|last|prev|old|final|initial|target|goal|win"
    r"|li[fv]e|health|hp|miss|fps|speed|ammo|fuel|font|size|colou?r|rect|pos|_[xy]$|score[xy]$"
    r"|timer|per_|sound|text|width|height|limit|multi"
)
_MINOR = re.compile(r"level|time|wave|round|stage")
_RIVAL = re.compile(
    r"opp|enemy|rival|cpu|comp|bot|(^|[\W_])ai([\W_]|$)|right|2|two|_b$|\[1\]", re.I
)
_TARGETS = re.compile(r"brick|block|target|pellet|dot|coin|alien|enem|invader")
_NUMBER = re.compile(r"-?\d+(?:,\d{3})*(?:\.\d+)?")
_AGREEMENT = 0.9
_DIVISORS = (10, 100, 1000, 60, 30, 5, 2)

Series = list[float | None]


class Candidate(NamedTuple):
    merit: float
    source: str
    label: str | None
    values: Series

    @property
    def moved(self) -> bool:
        return _varies(self.values)


class Score(NamedTuple):
    finding: Finding
    restarts: bool = False
    # In a game with two scores, the one taken for the player's.
    contestant: str = ""


def find_score(episodes: list[Episode], code: str) -> Score:
    samples = [sample for episode in episodes for sample in episode.play]
    drawn = _drawn_numbers(samples)
    variables = _numeric_variables(samples)
    candidates = [
        candidate
        for path, values in variables.items()
        for candidate in _readings(path, values, drawn)
    ]
    candidates += [
        Candidate(5, f"drawn_number({label!r})", label, values)
        for label, values in drawn.items()
        if _merit(label) > 1 and _varies(values) and re.fullmatch(r"[\w ]+", label)
    ]
    candidates = [
        candidate
        for candidate in candidates
        if candidate.merit >= 3 and (candidate.moved or _can_change(candidate.source, code))
    ]
    if not candidates:
        return Score(_substitute(episodes, variables))
    candidates.sort(key=lambda candidate: (-candidate.merit, len(candidate.source)))
    best = candidates[0]
    if pair := _contest(best, candidates):
        doubt = f"There are two scores. Check that `{pair[0]}` is the one that the keys play for."
        return Score(
            Finding(" - ".join(pair), "The player's lead over the opponent.", doubt),
            contestant=pair[0],
        )
    doubt = ""
    if best.label is None:
        reason = "Chosen by its name."
        doubt = f"No drawn text matches `{best.source}`; the digits may be pictures."
    else:
        named = "" if best.label.startswith("@") else f' after "{best.label}"'
        reason = f"Matches the number drawn{named}."
    if not best.moved:
        doubt = f"`{best.source}` never changed in random play, so it was chosen mainly by name."
    return Score(Finding(best.source, reason, doubt), _restarts(best.values, samples))


def _can_change(source: str, code: str) -> bool:
    """False for a variable that the code sets once and then forgets."""
    name = last_name(source)
    writes = re.findall(rf"\b{name}\W{{0,2}}\s*([-+]?)=(?!=)", code, re.IGNORECASE)
    return writes != [""] or source.startswith("len(")


def _drawn_numbers(samples: list[Sample]) -> dict[str, Series]:
    """Each number on screen, by the words before it. Bare numbers go by their order."""
    series: dict[str, Series] = defaultdict(lambda: [None] * len(samples))
    for index, sample in enumerate(samples):
        bare, earlier = 0, ""
        for text in sample.texts:
            position = 0
            for number in _NUMBER.finditer(text.string):
                before = text.string[position : number.start()] or earlier
                label = re.sub(r"^\W+|\W+$", "", before.lower())
                position, earlier = number.end(), ""
                if not label:
                    label, bare = f"@{bare}", bare + 1
                series[label][index] = float(number[0].replace(",", ""))
            earlier = "" if position or len(text.string) > 12 else text.string
    return {label: values for label, values in series.items() if _is_usual(values)}


def _numeric_variables(samples: list[Sample]) -> dict[str, Series]:
    series: dict[str, Series] = defaultdict(lambda: [None] * len(samples))
    for index, sample in enumerate(samples):
        for path, value in sample.values.items():
            if isinstance(value, int | float) and not isinstance(value, bool):
                series[path][index] = value
    return {path: values for path, values in series.items() if _is_usual(values)}


def _is_usual(values: Series) -> bool:
    return values.count(None) < len(values) / 2


def _varies(values: Series) -> bool:
    return len(set(values) - {None}) > 1


def _merit(words: str) -> float:
    if _NOT_SCORE.search(words):
        return -4
    if _SCORE.search(words):
        return 3.5 if words == "score" else 3
    return 1.5 if _ACHIEVEMENT.search(words) else -1 if _MINOR.search(words) else 0


def _readings(path: str, values: Series, drawn: dict[str, Series]) -> Iterator[Candidate]:
    name = last_name(path)
    if name in ("value", "count", "current", "total"):
        name = path.lower()
    merit = -4 if path.rpartition(".")[2].isupper() and not _varies(values) else 0.0
    merit = max(merit + _merit(name), -4) + (3 if path == "SCORE" and merit else 0)
    is_length = path.startswith("len(")
    if is_length:
        merit = 1.5 if re.search("snake|body|segment|tail", path.lower()) else 0
    first = next(value for value in values if value is not None)
    yield Candidate(merit + 0.5 * _varies(values) - (first != 0), path, None, values)
    for label, shown in drawn.items():
        if _varies(shown) and not _varies(values):
            continue
        if source := _relation(path, values, shown):
            evidence = 4 if _varies(shown) else 2
            yield Candidate(
                merit + evidence + _merit(label) - (source != path) / 4, source, label, values
            )


def _relation(path: str, values: Series, shown: Series) -> str:
    """The expression over `path` that gives the drawn number, if a simple one does."""
    pairs = [(v, s) for v, s in zip(values, shown, strict=True) if v is not None and s is not None]
    if not pairs:
        return ""
    if _agrees([(int(value), int(number)) for value, number in pairs]):
        return path
    if path.startswith("len(") or "length" in path.lower():
        offset = Counter(int(value - number) for value, number in pairs).most_common(1)[0][0]
        if offset > 0 and _agrees([(value - offset, number) for value, number in pairs]):
            return f"{path} - {offset}"
    if len({number for _, number in pairs}) > 2:
        for divisor in _DIVISORS:
            if _agrees([(value // divisor, number) for value, number in pairs]):
                return f"{path} // {divisor}"
    return ""


def _agrees(pairs: list[tuple[float, float]]) -> bool:
    """Whether each drawn number is the value now or just before, as drawing can lag a frame."""
    usual = Counter(number for _, number in pairs).most_common(1)[0][0]
    hits: dict[bool, list[bool]] = {True: [], False: []}
    for (before, _), (value, number) in pairwise([pairs[0], *pairs]):
        # Judged apart, or any variable that is mostly zero would match a score that mostly is.
        hits[number == usual].append(min(before, value) <= number <= max(before, value))
    exact = sum(abs(value - number) <= 1 for value, number in pairs) >= len(pairs) / 4
    return exact and all(sum(group) >= _AGREEMENT * len(group) for group in hits.values())


def _contest(best: Candidate, candidates: list[Candidate]) -> tuple[str, str] | None:
    """The player's score and the opponent's, in a game that draws both."""
    named = [c for c in candidates if c.label and _SCORE.search(c.source.lower())]
    named = [c for c in named if _merit(last_name(c.source)) >= 0 and "drawn_" not in c.source]
    rivals = [candidate for candidate in named if _RIVAL.search(candidate.source)]
    players = [candidate for candidate in named if not _RIVAL.search(candidate.source)]
    if best in named and rivals and players:
        return players[0].source, rivals[0].source
    return None


def _restarts(values: Series, samples: list[Sample]) -> bool:
    """Whether the score has fallen during play, and only ever right back to where it began."""
    known = [(v, s.frame) for v, s in zip(values, samples, strict=True) if v is not None]
    falls = [now for (before, was), (now, at) in pairwise(known) if at > was and now < before]
    return bool(falls) and all(value == known[0][0] for value in falls)


def _substitute(episodes: list[Episode], variables: dict[str, Series]) -> Finding:
    """Something to aim for in a game that keeps no score."""
    doubt = "No score was found, so `score` is a stand-in. Replace it if the game has one."
    for path, values in variables.items():
        if not path.startswith("len("):
            continue
        first = next(value for value in values if value is not None)
        counts = [[s.values.get(path, first) for s in episode.play] for episode in episodes]
        changes = [b - a for count in counts for a, b in pairwise(count)]  # type: ignore[operator]
        if _TARGETS.search(path.lower()) and first >= 8 and max(changes, default=1) <= 0:
            return Finding(f"{first} - {path}", "How many have been cleared.", doubt)
        if re.search("snake|body|segment", path.lower()):
            return Finding(f"{path} - {first}", "How much it has grown.", doubt)
    return Finding("seconds()", "Seconds survived.", doubt)
