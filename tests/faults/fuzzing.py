"""Seeded damage to good input, tried under caps on time and memory."""

import random
import re
import resource
import signal
import traceback

import psutil
from faults.children import status_of

from playlearn.core.errors import PlaylearnError

_MOST_BYTES, _MOST_CPU_SECONDS, _LONGEST_MESSAGE = 2**29, 10, 2000
_NUMBERS = ["0", "-0", "-1", "0.5", "1e-320", "255", "9999", "-9999", "999999", "-999999", "1e308"]
_NUMBERS += ["nan", "inf", "2147483648", "9" * 30, "9" * 5000, "1,5", "\u0663", ""]
_PIECES = [b"\0", b"\xff", b"\xff\xfe", b"\xef\xbb\xbf", b"\r", b"\n", b'"', b"\\", b"[" * 3000]


def damaged(data, rng, words=()):
    """`words` are worth trying in place of a quoted string."""
    for _ in range(rng.choice([1, 1, 2, 4])):
        start = rng.randrange(len(data) + 1)
        stop = start + rng.choice([1, 2, 8, 60])
        match rng.randrange(10):
            case 0:
                data = data[:start] + rng.randbytes(stop - start) + data[stop:]
            case 1:
                data = data[:start] + rng.choice([b"", data[stop:]])
            case 2:
                data = data[:start] + rng.choice(_PIECES) + data[start:]
            case 3:
                data = data[:start] + data[start:stop] * rng.choice([2, 2000]) + data[stop:]
            case 4:
                data = _replace(data, rb".+\n", rng, lambda line: line * rng.choice([0, 2, 2, 300]))
            case 5 | 6 if words:
                data = _replace(data, rb'"[^"\n]*"', rng, lambda _: rng.choice(words).encode())
            case _:
                data = _replace(data, rb"-?\d[\d.]*", rng, lambda _: rng.choice(_NUMBERS).encode())
    return data


def _replace(data, pattern, rng, change):
    if not (found := list(re.finditer(pattern, data))):
        return data
    place = rng.choice(found)
    return data[: place.start()] + change(place[0]) + data[place.end() :]


def fuzz(attempt, cases, folder):
    """Calls `attempt(rng)` for each case, which may succeed or raise a short PlaylearnError."""
    log = folder / "outcomes"
    status = status_of(_attempt_all, attempt, cases, log, patience=3600)
    outcomes = log.read_text("utf-8").splitlines()
    assert status == 0, f"case {len(outcomes)} crashed or ran out of time"
    faults = {text: case for case, text in enumerate(outcomes) if text not in ("read", "refused")}
    assert not faults, "\n".join(f"case {case}: {text}" for text, case in faults.items())
    assert {"read", "refused"} == set(outcomes)


def _attempt_all(attempt, cases, log):
    most = psutil.Process().memory_info().vms + _MOST_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (most, most))
    with log.open("w", buffering=1, encoding="utf-8") as outcomes:
        for case in range(cases):
            # This signal ends the process even inside a library's own loop.
            signal.setitimer(signal.ITIMER_PROF, _MOST_CPU_SECONDS)
            try:
                attempt(random.Random(case))
                outcome = "read"
            except PlaylearnError as error:
                text = str(error)
                outcome = "refused" if len(text) < _LONGEST_MESSAGE else f"long: {text[:200]!r}"
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                outcome = f"{type(error).__name__} at {place.filename}:{place.lineno}"
            print(outcome, file=outcomes)
