"""Recipes: settings under a name, in TOML. The reference systems come with the package."""

import os
import tomllib
from pathlib import Path
from typing import Any

from playlearn.core.errors import UserError, unknown
from playlearn.core.wishes import Wishes, gather_wishes

_FOLDER = Path(__file__).parent.parent / "recipes"
_MOST_BYTES = 100_000


def _built_in() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.toml"))}


def recipe_summaries() -> dict[str, str]:
    return {name: _read(path)["about"] for name, path in _built_in().items()}


def load_recipe(recipe: str | os.PathLike[str]) -> Wishes:
    """By a built-in recipe's name, or the path of a file."""
    name = os.fspath(recipe).strip()
    path = _built_in().get(name.lower(), Path(name).expanduser())
    if path.suffix.lower() != ".toml" and not path.is_file():
        raise unknown("recipe", name, _built_in())
    values = _read(path)
    values.pop("about", None)
    return gather_wishes(values)


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError(f"it is over {_MOST_BYTES:,} bytes")
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise UserError(f"Cannot read the recipe {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"The recipe {path} is not valid TOML in UTF-8: {error}.") from None
    return values
