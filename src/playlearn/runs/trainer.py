"""The one training loop."""

import math
import statistics
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from playlearn.adapters.batch import Batch, NotRepeatableError
from playlearn.core.errors import UserError
from playlearn.core.game import State
from playlearn.runs.checkpoint import Checkpoint
from playlearn.runs.evaluation import Cutoff, Work, evaluate
from playlearn.runs.judge import Judge
from playlearn.runs.pupil import Pupil
from playlearn.runs.records import Note, Progress, Run, write_result
from playlearn.runs.scores import Scoreboard, Scores
from playlearn.runs.seeds import Purpose, stream

_LOG_LINES = 200
_RECENT_GAMES = 16
_REPORT_SECONDS = 0.25
# With a time budget, an evaluation may take this share of it and this many seconds more.
_SELECTION_TIME = 0.03, 2.0
_WRAP_UP_TIME = 0.09, 7.0


@dataclass
class _Tally:
    """The loop's own counters, as JSON values."""

    start_up_seconds: float = 0.0
    env_steps: int = 0
    episodes: int = 0
    scored: bool = False
    recent_scores: list[float] = field(default_factory=list)
    unlogged: list[tuple[float, int]] = field(default_factory=list)
    log_lines: int = 0
    log_bytes: int = 0


class Trainer:
    """Trains `pupil` on `games`, evaluates it on `trials`, and keeps the run folder up to date.

    `started` is when the budget's clock began, on the monotonic clock.
    """

    def __init__(
        self, checkpoint: Checkpoint, pupil: Pupil, games: Batch, trials: Batch, started: float
    ) -> None:
        self._folder, self._pupil, self._config = checkpoint.folder, pupil, pupil.config
        self._games, self._trials, self._started = games, trials, started
        self._checkpoint = checkpoint
        self._judge = Judge(self._config)
        self._board = Scoreboard(games.copies)
        self._tally = _Tally()
        self._activity = "training"
        self._notes: list[Note] = []

    def start(self) -> None:
        """Begin a new episode in every copy."""
        seed = stream(self._config.seed, Purpose.TRAINING, self._tally.env_steps)
        self._pupil.begin(self._games.reset(seed))
        self._board = Scoreboard(self._games.copies)

    def run(self) -> Iterator[Progress | Note | Run]:
        """Train to the end of the budget. Between any two records, `save` is safe."""
        self._tally.start_up_seconds = self._tally.start_up_seconds or self._seconds
        # A run resumed past its budget still gets the whole time to wrap up.
        self._end_of_budget = max(self._started + (self._config.seconds or 0), time.monotonic())
        history = deque([(time.monotonic(), self._tally.env_steps, self._progress)], maxlen=40)
        saved = -math.inf
        for result in self._work():
            now = time.monotonic()
            if result or now - saved >= self._config.checkpoint_seconds:
                self.save()
                saved = now
            while self._notes:
                yield self._notes.pop(0)
            if result:
                write_result(result)
                yield result
            elif now - history[-1][0] >= _REPORT_SECONDS:
                history.append((now, self._tally.env_steps, self._progress))
                yield self._report(
                    *(new - old for new, old in zip(history[-1], history[0], strict=True))
                )

    def _work(self) -> Iterator[Run | None]:
        judge, tally = self._judge, self._tally
        while (progress := self._progress) < 1 and not self._out_of_time and not judge.on_target:
            if judge.is_due(tally.env_steps, progress, self._recent_score):
                yield from self._select()
            else:
                self._step(progress)
                yield None
        if judge.best is None or judge.last_step < tally.env_steps:
            yield from self._select()
        assert judge.best is not None
        self._activity = "final games"
        seed = stream(self._config.seed, Purpose.FINAL_SCORE)
        deadline = self._deadline(self._end_of_budget, *_WRAP_UP_TIME)
        episodes = self._config.eval.final_episodes
        scores = yield from evaluate(judge.best, self._trials, episodes, seed, Cutoff(deadline))
        yield Run(self._folder.path, scores, tally.env_steps, self._seconds, judge.on_target)

    def _step(self, progress: float) -> None:
        pupil, tally = self._pupil, self._tally
        # The games play while the agent learns. Its lag behind them is fixed, so runs repeat.
        self._games.send(pupil.act(progress))
        pupil.agent.update(progress)
        step = self._games.receive()
        pupil.observe(step)

        tally.env_steps += self._games.copies
        for episode in self._board.add(step):
            tally.episodes += 1
            tally.recent_scores = [*tally.recent_scores, episode.score][-_RECENT_GAMES:]
            tally.unlogged.append((episode.score, episode.length))
        if (lines := int(self._progress * _LOG_LINES)) > tally.log_lines:
            tally.log_lines = lines
            self._log_training()
        tally.scored = tally.scored or bool(step.reward.any())
        if not tally.scored and 0 < self._config.patience <= tally.env_steps:
            raise UserError(
                f"The score has not moved in {tally.env_steps:,} steps, so there is nothing to "
                "learn from. See what `playlearn check` says of the game. If points are just "
                "that rare, train with --set patience=0."
            )

    def _select(self) -> Work[None]:
        self._activity = "evaluating"
        judge, policy = self._judge, self._pupil.policy()
        seed = stream(self._config.seed, Purpose.SELECTION, judge.count)
        since = time.monotonic() if self._config.target is None else self._end_of_budget
        cutoff = Cutoff(self._deadline(since, *_SELECTION_TIME), judge.step_limit)
        scores: Scores = yield from evaluate(policy, self._trials, judge.episodes, seed, cutoff)
        hurried = time.monotonic() > cutoff.deadline
        kept = judge.weigh(policy, scores, self._tally.env_steps, self._progress, hurried)
        self._log({"kind": "evaluation", "kept": kept} | asdict(scores))
        part = f", first {cutoff.steps:,} steps only" if cutoff.steps < math.inf else ""
        self._notes.append(Note(f"Evaluation at {self._tally.env_steps:,} steps{part}: {scores}"))
        self._activity = "training"

    def _deadline(self, since: float, share: float, seconds: float) -> float:
        budget = self._config.seconds
        return math.inf if budget is None else since + share * budget + seconds

    @property
    def _seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def _out_of_time(self) -> bool:
        return self._seconds >= (self._config.seconds or math.inf)

    @property
    def _progress(self) -> float:
        if self._config.steps:
            return min(1.0, self._tally.env_steps / self._config.steps)
        if self._out_of_time:
            return 1.0
        # Schedules begin with the first step, however much of the budget start-up took.
        start_up = self._tally.start_up_seconds
        return (self._seconds - start_up) / ((self._config.seconds or math.inf) - start_up)

    @property
    def _recent_score(self) -> float | None:
        recent = self._tally.recent_scores
        return statistics.fmean(recent) if recent else None

    def _report(self, seconds: float, steps: float, gained: float) -> Progress:
        progress = self._progress
        left = (1 - progress) * seconds / gained if gained else None
        if self._config.seconds:
            on_clock = max(0.0, self._config.seconds - self._seconds)
            left = min(on_clock, math.inf if left is None else left)
        env_steps, score = self._tally.env_steps, self._recent_score
        return Progress(progress, env_steps, steps / seconds, left, score, self._activity)

    def _log_training(self) -> None:
        tally, agent = self._tally, self._pupil.agent
        record = {"kind": "training", "episodes": tally.episodes, "updates": agent.updates}
        if tally.unlogged:
            means = map(statistics.fmean, zip(*tally.unlogged, strict=True))
            record |= zip(("score", "length"), means, strict=True)
            tally.unlogged.clear()
        self._log(record | agent.drain_statistics())

    def _log(self, record: State) -> None:
        when = {"env_steps": self._tally.env_steps, "seconds": round(self._seconds, 3)}
        self._tally.log_bytes = self._folder.append_metrics(when | record)

    def save(self) -> None:
        state = {
            "games": self._games.state_dict(),
            "judge": self._judge.state_dict(),
            "board": self._board.state_dict(),
            "tally": asdict(self._tally),
            "seconds": self._seconds,
        }
        self._checkpoint.save(self._pupil, state, self._judge.best)

    def restore(self, state: State) -> None:
        self._judge.load_state_dict(state["judge"])
        self._board.load_state_dict(state["board"])
        self._tally = _Tally(**state["tally"])
        self._started -= state["seconds"]
        self._notes.append(Note(f"Resuming at {self._tally.env_steps:,} steps."))
        try:
            self._games.load_state_dict(state["games"])
        except NotRepeatableError:
            self._notes.append(Note("This game does not replay exactly, so its episodes restart."))
            self.start()
        self._folder.trim_metrics(self._tally.log_bytes)
