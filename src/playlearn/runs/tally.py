"""The training loop's own counters."""

from dataclasses import dataclass, field

from playlearn.core.game import Array
from playlearn.runs.scores import Episode

_RECENT_GAMES = 16
_RUNNING_MEAN_BLEND = 0.01
_RATE_BLEND = 0.1


@dataclass
class Tally:
    """All are JSON values."""

    start_up_seconds: float = 0.0
    env_steps: int = 0
    episodes: int = 0
    longest_game: int = 0
    scored: bool = False
    gained: bool = False
    """Whether any reward has been positive."""
    recent_scores: list[float] = field(default_factory=list)
    running_mean: float = 0.0
    unlogged: dict[str, float] = field(default_factory=dict)
    """Sums over the games that have ended since the last line of the log."""
    unlogged_points: float = 0.0
    score_rate: float | None = None
    """Points in 1,000 steps, lately."""
    log_lines: int = 0
    logged_at: int = 0
    log_bytes: int = 0
    spent: dict[str, float] = field(default_factory=dict)
    """Seconds by activity."""

    def add_rewards(self, rewards: Array) -> None:
        points = rewards.tolist()
        self.gained = self.gained or max(points) > 0
        self.scored = self.scored or any(points)
        self.unlogged_points += sum(points)

    def add_episode(self, episode: Episode) -> None:
        _, score, length, _, won = episode
        self.episodes += 1
        self.longest_game = max(self.longest_game, length)
        self.recent_scores.append(score)
        del self.recent_scores[:-_RECENT_GAMES]
        blend = 1 if self.episodes == 1 else _RUNNING_MEAN_BLEND
        self.running_mean += blend * (score - self.running_mean)
        for name, amount in ("games", 1), ("score", score), ("length", length), ("win_rate", won):
            if amount is not None:
                self.unlogged[name] = self.unlogged.get(name, 0) + amount

    @property
    def recent_score(self) -> float | None:
        return sum(self.recent_scores) / len(self.recent_scores) if self.recent_scores else None

    def drain_rate(self) -> float:
        """Points in 1,000 steps since the last line of the log."""
        rate = 1000 * self.unlogged_points / (self.env_steps - self.logged_at)
        before = rate if self.score_rate is None else self.score_rate
        self.unlogged_points, self.score_rate = 0.0, before + _RATE_BLEND * (rate - before)
        return rate

    def drain_means(self) -> dict[str, float]:
        """Of the games that have ended since the last call."""
        sums, self.unlogged, self.logged_at = self.unlogged, {}, self.env_steps
        games = sums.pop("games", 0)
        return {name: total / games for name, total in sums.items()}
