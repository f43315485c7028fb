"""The `score` and `over` expressions, evaluated against the paused game's variables."""

import ast
import builtins
import difflib
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from playlearn.adapters.scripts.session import Session
from playlearn.core.errors import UserError

_HELPERS = ("inside", "called", "shows", "drawn_number", "dropped", "seconds")
# How many ways of reading the names are tried, when several frames have the same name.
_MAX_READINGS = 32


def reads_text(source: str) -> bool:
    return re.search(r"\b(shows|drawn_number)\s*\(", source) is not None


def watches_calls(source: str, function: str) -> bool:
    return re.search(rf"""\bcalled\s*\(\s*['"]{function}['"]""", source) is not None


class Scope:
    """The game's variables at one pause: locals from the innermost call out, then globals."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.frames = session.runner.stack()

    def spaces(self) -> Iterator[Mapping[str, Any]]:
        for frame in self.frames:
            yield frame.f_locals
        for frame in self.frames:
            yield frame.f_globals
        modules = self._session.program.modules
        for module in modules.values():
            yield vars(module)
        yield modules
        yield vars(builtins)

    def first(self, name: str) -> Any:
        for space in self.spaces():
            if name in space:
                return space[name]
        raise NameError(f"name {name!r} is not defined")

    def every(self, name: str) -> list[Any]:
        return list({id(s[name]): s[name] for s in self.spaces() if name in s}.values())

    def inside(self, function: str) -> bool:
        codes = (frame.f_code for frame in self.frames)
        return any(function in (code.co_name, code.co_qualname) for code in codes)

    def called(self, function: str) -> bool:
        return function in self._session.program.calls

    def seconds(self) -> float:
        return self._session.time.now_ms / 1000

    def search_text(self, pattern: str) -> re.Match[str] | None:
        words = " ".join(text.string for text in self._session.recorder.shown.texts)
        return re.search(pattern, " ".join(words.split()), re.IGNORECASE)


class Expression:
    """One expression. Its value is None whenever it cannot be evaluated, as in a menu."""

    def __init__(self, field: str, tree: ast.expr, convert: Callable[[Any], float]) -> None:
        self.field = field
        self.source = ast.unparse(tree)
        self.has_worked = False
        self.failures = 0
        self._convert = convert
        self._problem = ""
        nodes = list(ast.walk(tree))
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        self._functions = [
            str(call.args[0].value)
            for call in calls
            if getattr(call.func, "id", "") in ("inside", "called")
            and call.args
            and isinstance(call.args[0], ast.Constant)
        ]
        for call in calls:
            # Renamed, so that the game may have variables of the same names.
            if isinstance(call.func, ast.Name) and call.func.id in _HELPERS:
                call.func.id = f"__{call.func.id}"
        self._helpers = {f"__{name}": getattr(self, f"_{name}") for name in _HELPERS}
        names = [node for node in nodes if isinstance(node, ast.Name)]
        bound = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        self._names = sorted({node.id for node in names} - bound - self._helpers.keys())
        self._attributes = [node.attr for node in nodes if isinstance(node, ast.Attribute)]
        self.is_difference = any(
            isinstance(node, ast.BinOp)
            and isinstance(node.op, ast.Sub)
            and not isinstance(node.right, ast.Constant)
            for node in nodes
        )
        self._code = compile(ast.Expression(tree), f"<{field}>", "eval")
        self.reset()

    def reset(self) -> None:
        self._earlier: list[float] = []
        self._current: list[float] = []

    def value(self, scope: Scope) -> float | None:
        self._scope: Scope | None = scope
        self._earlier = self._current or self._earlier
        try:
            return self._evaluate([scope.first(name) for name in self._names])
        except Exception as error:
            self._problem = f"{type(error).__name__}: {error}"
            # An inner call may have a `self` or a `score` of its own that hides the right one.
            readings = itertools.product(*(scope.every(name) for name in self._names))
            for values in itertools.islice(readings, 1, _MAX_READINGS):
                try:
                    return self._evaluate(values)
                except Exception:
                    continue
            self.failures += 1
            return None
        finally:
            self._scope = None  # or the finished game would be kept alive

    def check_spelling(self, vocabulary: frozenset[str]) -> None:
        """Raise at once for a name that the game's source does not contain."""
        words = [part for function in self._functions for part in function.split(".")]
        if not self.has_worked:
            words += [name for name in self._names if not hasattr(builtins, name)]
            words += self._attributes
        for word in words:
            if word not in vocabulary:
                near = difflib.get_close_matches(word, [*vocabulary, *_HELPERS])
                raise self._error(f"the game's code has no name {word!r}", near)

    def never_works(self, variables: list[str]) -> UserError:
        """The error for an expression that has had its chance, given the live variables."""
        last_word = (self._attributes or self._names or [""])[0]
        near = [path for path in variables if path.rpartition(".")[2] == last_word]
        near += difflib.get_close_matches(self.source, variables, cutoff=0.5)
        near = [path for path in dict.fromkeys(near) if path != self.source]
        return self._error(self._problem, near[:5])

    def _error(self, problem: str, near: list[str]) -> UserError:
        hint = f"Near names: {', '.join(near)}." if near else "Nothing has a name like it."
        return UserError(
            f"`{self.field}` in game.toml never evaluates: {self.source} ({problem}). {hint} "
            "If the game is still in its menu, add a `start` sequence."
        )

    def _evaluate(self, values: Any) -> float:
        self._current = []
        namespace = dict(zip(self._names, values, strict=True), **self._helpers)
        result = self._convert(eval(self._code, namespace))
        self.has_worked = True
        return result

    def _inside(self, function: str) -> bool:
        return self._scope is not None and self._scope.inside(function)

    def _called(self, function: str) -> bool:
        return self._scope is not None and self._scope.called(function)

    def _shows(self, pattern: str) -> bool:
        return self._scope is not None and self._scope.search_text(pattern) is not None

    def _drawn_number(self, label: str) -> float:
        pattern = rf"(?:{label})\W*?(?P<number>-?\d[\d,]*(?:\.\d+)?)"
        found = self._scope.search_text(pattern) if self._scope else None
        if found is None:
            raise LookupError(f"no number is drawn after {label!r}")
        return float(found["number"].replace(",", ""))

    def _seconds(self) -> float:
        return self._scope.seconds() if self._scope else 0.0

    def _dropped(self, value: float) -> bool:
        index = len(self._current)
        self._current.append(value)
        return index < len(self._earlier) and value < self._earlier[index]
