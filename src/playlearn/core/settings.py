"""Frozen, range-checked settings, and changes to them by dotted name."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from playlearn.core.errors import UserError, unknown

Count = Annotated[int, Meta(ge=1, le=10**12)]
Whole = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Size = Annotated[int, Meta(ge=1, le=8192)]
Share = Annotated[float, Meta(ge=0, le=1)]
Positive = Annotated[float, Meta(gt=0, le=1e12)]
NonNegative = Annotated[float, Meta(ge=0, le=1e12)]


class Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A group of settings."""


S = TypeVar("S", bound=Section)


def flatten(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"a": {"b": 1}} as {"a.b": 1}."""
    flat: dict[str, Any] = {}
    for name, value in nested.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat


def nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    """The inverse of `flatten`."""
    nested: dict[str, Any] = {}
    for dotted, value in flat.items():
        *parents, name = dotted.split(".")
        branch = nested
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[name] = value
    return nested


def change(settings: S, changes: Mapping[str, Any], prefix: str = "") -> S:
    """A copy of `settings` with `changes` applied. Unknown names and bad values are refused.

    Messages put `prefix` before each name.
    """
    values = flatten(msgspec.to_builtins(settings))
    for name, value in flatten(changes).items():
        if name not in values:
            raise _unknown_setting(prefix + name, [prefix + known for known in values])
        values[name] = value.tolist() if hasattr(value, "tolist") else value
    try:
        return msgspec.convert(nest(values), type(settings), strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        name = re.split(r"[\[`]", place)[0]
        if options := _options(type(settings), name):
            raise unknown(prefix + name, str(values[name]), options) from None
        raise UserError(f"{prefix}{name} cannot be {values[name]!r}. {cause}.") from None


def _unknown_setting(name: str, names: list[str]) -> UserError:
    # A name given without its section is nearer to its full form than spelling suggests.
    same_ending = [full for full in names if full.endswith("." + name.rpartition(".")[2])]
    return unknown("setting", name, same_ending or names)


def _options(section: type, name: str) -> tuple[str, ...]:
    """The words that a setting may be, if it is one of a few."""
    kind: Any = section
    for part in name.split("."):
        kind = get_type_hints(kind)[part]
    kinds = (kind, *get_args(kind))
    return next((get_args(each) for each in kinds if get_origin(each) is Literal), ())
