"""Turns `score` and `over` into rewards and the end of an episode."""

import ast
import math
from typing import Any

from playlearn.adapters.scripts.config import GameConfig
from playlearn.adapters.scripts.expressions import Expression, Scope
from playlearn.adapters.scripts.session import Session
from playlearn.adapters.scripts.variables import live_values

# Frames that an expression gets to evaluate once. Names in `over` may appear only at the end.
_SCORE_PATIENCE = 600
_OVER_PATIENCE = 20_000


class Referee:
    def __init__(self, config: GameConfig, session: Session) -> None:
        self._session = session
        self._score = Expression("score", ast.parse(config.score, mode="eval").body, _number)
        self._endings = [Expression("over", term, bool) for term in _alternatives(config.over)]
        self.reset()

    def reset(self) -> None:
        self._last: float | None = None
        self._opening: float | None = None
        self._largest_gain = self._reward = 0.0
        for expression in (self._score, *self._endings):
            expression.reset()

    def is_over(self, scope: Scope | None = None) -> bool:
        scope = scope or Scope(self._session)
        over = False
        for ending in self._endings:
            value = ending.value(scope)
            if value is None:
                self._check_patience(ending, _OVER_PATIENCE, scope)
            over = over or bool(value)
        return over

    def begin(self) -> None:
        """Take the opening score, from which rewards count."""
        self._opening = self._last = self._score.value(Scope(self._session))
        for expression in (self._score, *self._endings):
            expression.check_spelling(self._session.program.vocabulary)

    def take_reward(self) -> float:
        """The change in score since the last call."""
        reward, self._reward = self._reward, 0.0
        return reward

    def judge(self) -> bool:
        """Score the frame just played, and say whether it ended the episode."""
        scope = Scope(self._session)
        over = not self._session.running or self.is_over(scope)
        score = self._score.value(scope)
        if score is None:
            self._check_patience(self._score, _SCORE_PATIENCE, scope)
            return over
        change = 0.0 if self._last is None else score - self._last
        self._last = score
        if change >= 0:
            self._largest_gain = max(self._largest_gain, change)
        elif score in (0, self._opening) and (over or self._is_restart(-change)):
            # The game has wiped its score for the next round; the player lost nothing.
            return True
        self._reward += change
        return over

    def _is_restart(self, loss: float) -> bool:
        """Whether a fall back to the start is the game starting again, rather than a penalty."""
        is_large = loss > 2 * self._largest_gain
        return not self._score.is_difference and (is_large or not self._endings)

    def _check_patience(self, expression: Expression, frames: int, scope: Scope) -> None:
        if not expression.has_worked and expression.failures >= frames:
            raise expression.never_works(list(live_values(scope, self._session.program.modules)))


def _alternatives(source: str) -> list[ast.expr]:
    """The sides of `a or b`. Each counts alone, as the other's names may not exist just then."""
    if not source:
        return []
    tree = ast.parse(source, mode="eval").body
    return tree.values if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.Or) else [tree]


def _number(value: Any) -> float:
    number = float(value)
    if not math.isfinite(number):
        raise ValueError(f"the score is {number}")
    return number
