"""What the source says about each place that draws: a stable name, and who is being drawn."""

import ast
import itertools
import linecache
import zlib
from collections import Counter
from functools import cache
from types import CodeType, FrameType
from typing import NamedTuple


class Site(NamedTuple):
    """`key` comes from the function and the call's rank in it, so it survives most edits.

    `subjects` are variables whose attributes the call passes, as in `blit(enemy.image, ...)`.
    """

    key: int
    result_used: bool
    subjects: tuple[str, ...]
    in_method: bool


class _Call(NamedTuple):
    label: str
    result_used: bool = True
    subjects: tuple[str, ...] = ()


_sites: dict[tuple[int, int], Site] = {}
# Keeps each id above from being reused. Code objects themselves are slow to hash.
_codes: list[CodeType] = []


@cache
def stable_hash(text: str) -> int:
    return zlib.crc32(text.encode())


def site_of(frame: FrameType) -> Site:
    """The call that `frame` is now making."""
    place = (id(frame.f_code), frame.f_lasti)
    try:
        return _sites[place]
    except KeyError:
        _codes.append(frame.f_code)
        site = _sites[place] = _read_site(frame.f_code, frame.f_lasti)
        return site


def _read_site(code: CodeType, offset: int) -> Site:
    _, end_line, _, end_column = next(itertools.islice(code.co_positions(), offset // 2, None))
    call = _calls_in(code.co_filename).get((end_line, end_column), _Call(""))
    in_method = code.co_argcount > 0 and code.co_varnames[0] == "self"
    key = stable_hash(f"{code.co_qualname} {call.label}")
    return Site(key, call.result_used, call.subjects, in_method)


@cache
def _calls_in(path: str) -> dict[tuple[int | None, int | None], _Call]:
    """Every call in a file, by where it ends."""
    calls = {}

    def visit(node: ast.AST, ranks: Counter[str]) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.Call):
                name = getattr(child.func, "attr", None) or getattr(child.func, "id", "")
                ranks[name] += 1
                calls[child.end_lineno, child.end_col_offset] = _Call(
                    f"{name} {ranks[name]}", not isinstance(node, ast.Expr), _subjects(child)
                )
            is_function = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
            visit(child, Counter() if is_function else ranks)

    try:
        visit(ast.parse("".join(linecache.getlines(path))), Counter())
    except SyntaxError:
        return {}
    return calls


def _subjects(call: ast.Call) -> tuple[str, ...]:
    is_blit = getattr(call.func, "attr", "") == "blit"
    # Other drawing calls start with the target and a colour, which say nothing of the subject.
    arguments = call.args[:2] if is_blit else call.args[2:]
    names = [
        node.value.id
        for argument in arguments
        for node in ast.walk(argument)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
    ]
    return tuple(sorted(dict.fromkeys(names), key=lambda name: name == "self"))
