"""What `--vary` takes: a list of values for a setting, or a range."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from playlearn.core.errors import UserError
from playlearn.core.settings import flatten
from playlearn.core.wishes import Changes, gather_wishes, parse_assignments, parse_value

_MOST_CHARACTERS = 10_000
_LARGEST_END = 1e18
# A slash or a quote shows a path, and not a range.
_RANGE = re.compile(r"([^/\\'\"]*?)\.\.([^/\\'\":]*)(?::(\w*))?")
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|.""", re.DOTALL)
_FORMS = "KEY=A,B,C for a list, KEY=LOW..HIGH for a range, or KEY=LOW..HIGH:log"


class Choices(NamedTuple):
    values: tuple[Any, ...]


class Span(NamedTuple):
    """Both ends are included. If they are ints, so is every value between."""

    low: float
    high: float
    log: bool

    @property
    def values(self) -> tuple[Any, ...]:
        return self.low, self.high


Axis = Choices | Span


def axis_texts(vary: Changes) -> dict[str, str]:
    """By setting, as the command line writes it."""
    if isinstance(vary, Mapping):
        return {name: _text(name, values) for name, values in flatten(vary).items()}
    texts: dict[str, str] = {}
    for assignment in [vary] if isinstance(vary, str) else vary or ():
        key, equals, text = assignment.partition("=")
        if not equals:
            raise UserError(f"--vary takes {_FORMS}, not {assignment!r}.")
        (name,) = parse_assignments([f"{key}="])
        if name in texts:
            raise UserError(f"{name} is varied twice. Put all its values in one list.")
        texts[name] = text.strip()
    return texts


def _text(name: str, values: Any) -> str:
    if isinstance(values, str):
        return values
    if not isinstance(values, Iterable):
        raise UserError(f"To vary {name}, give a list of values or a range such as '1..10'.")
    literals = ""
    for value in values:
        settings, options = gather_wishes({name: value})
        (given,) = (settings | options).values()
        literals += f"{given.tolist() if hasattr(given, 'tolist') else given!r},"
        _require_short(name, literals)
    return literals[:-1]


def _require_short(name: str, text: str) -> None:
    if len(text) > _MOST_CHARACTERS:
        raise UserError(f"The values of {name} take over {_MOST_CHARACTERS:,} characters.")


def parse_axis(name: str, text: str) -> Axis:
    _require_short(name, text)
    if found := _RANGE.fullmatch(text):
        return _span(f"{name}={text}", *found.groups())
    parts = [part.strip() for part in _split(text)]
    if not all(parts) or re.fullmatch(r"[-+\d.e]+(:[-+\w.]+)+", text):
        raise UserError(f"Cannot vary {name}={text}. Write {_FORMS}.")
    values = tuple(map(parse_value, parts))
    if len(set(map(repr, values))) < len(values):
        raise UserError(f"{name}={text} has the same value twice. To repeat runs, use --seeds.")
    return Choices(values)


def _split(text: str) -> Iterator[str]:
    """At the commas outside brackets and quotes."""
    part, depth = "", 0
    for token in _TOKEN.findall(text):
        depth += (token in ("[", "(", "{")) - (token in ("]", ")", "}"))
        if token == "," and not depth:
            yield part
            part = ""
        else:
            part += token
    yield part


def _span(written: str, first: str, last: str, scale: str | None) -> Span:
    low, high = ends = parse_value(first.strip()), parse_value(last.strip())
    if not all(type(end) in (int, float) and abs(end) < _LARGEST_END for end in ends):
        raise UserError(
            f"The range {written} needs a number within ±1e18 at each end, as in 1..10."
        )
    if scale not in (None, "log"):
        raise UserError(f"The range {written} can end in :log, but not in :{scale}.")
    if low >= high:
        raise UserError(f"The range {written} must go from a lower number to a higher one.")
    if scale and low <= 0:
        raise UserError(f"The range {written} is logarithmic, so it must begin above 0.")
    return Span(low, high, bool(scale))
