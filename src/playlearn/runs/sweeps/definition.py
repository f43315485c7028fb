"""What a sweep is to do, in the form that sweep.toml keeps."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta, field, structs

from playlearn.core.settings import Section
from playlearn.core.wishes import Wishes, gather_wishes, parse_value

MOST_RUNS = 10_000
# One core to a run, so that its weights do not depend on how many others share the machine.
_UNLESS_TOLD = {"report": False, "threads": 1, "workers": 0}

Amount = Annotated[int, Meta(ge=1, le=MOST_RUNS)]
Values = dict[str, Any]
"""One value for each varied setting."""
Literals = dict[str, str]
"""Values as Python literals, since TOML and JSON lack None or tuples."""


class Effort(Section, frozen=True):
    """How much is run, and where. It may change when a sweep resumes."""

    seeds: Amount = 1
    trials: Amount | None = None
    jobs: Annotated[int, Meta(ge=1, le=1024)] | None = None
    ray: str | None = None


class Definition(Section, frozen=True):
    game: str
    effort: Effort = Effort()
    vary: dict[str, str] = field(default_factory=dict)
    recipe: Literals = field(default_factory=dict)
    changes: Literals = field(default_factory=dict)

    def is_same_as(self, other: "Definition") -> bool:
        searches = bool(self.effort.trials) == bool(other.effort.trials)
        return searches and structs.replace(self, effort=other.effort) == other

    @property
    def seeds(self) -> range:
        first = int(from_literals(self.recipe | self.changes).get("seed", 0))
        return range(first, first + self.effort.seeds)

    def layers(self, values: Values) -> tuple[dict[str, Any], Wishes]:
        """The recipe's settings, and then the user's with the game's options."""
        recipe = gather_wishes(from_literals(self.recipe))
        settings, options = gather_wishes(from_literals(self.changes) | values)
        return _UNLESS_TOLD | recipe.settings, Wishes(settings, recipe.game_options | options)


def by_dotted_name(wishes: Wishes) -> dict[str, Any]:
    return wishes.settings | {f"game.{name}": each for name, each in wishes.game_options.items()}


def to_literals(values: Mapping[str, Any]) -> Literals:
    return {
        name: repr(value.tolist() if hasattr(value, "tolist") else value)
        for name, value in values.items()
    }


def from_literals(literals: Literals) -> dict[str, Any]:
    return {name: parse_value(text) for name, text in literals.items()}
