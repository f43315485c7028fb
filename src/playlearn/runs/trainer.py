"""The one training loop."""

import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict

from playlearn.adapters.arena import Arena
from playlearn.adapters.batch import NotRepeatableError
from playlearn.adapters.contract import Source
from playlearn.core.errors import PlaylearnError, UserError, WriteError
from playlearn.core.game import State
from playlearn.runs.checkpoint import Checkpoint
from playlearn.runs.evaluation import Cutoff, Work, evaluate
from playlearn.runs.events import EventLog
from playlearn.runs.filming import film
from playlearn.runs.grading import grade
from playlearn.runs.honesty import Honesty
from playlearn.runs.judge import Judge, Moment
from playlearn.runs.policy import Policy
from playlearn.runs.pupil import Pupil
from playlearn.runs.records import Glimpse, Note, Progress, Run, write_result
from playlearn.runs.scores import Scoreboard, Scores
from playlearn.runs.seeds import Purpose, stream
from playlearn.runs.skills import Snapshots
from playlearn.runs.storage import save_json
from playlearn.runs.tally import Tally

_LOG_LINES = 200
_REPORT_SECONDS = 0.25
_LONG_GAME = 3000
_GLIMPSE_SECONDS = 1 / 30
# With a time budget, an evaluation may take this share of it and this many seconds more.
_SELECTION_TIME = 0.03, 2.0
_WRAP_UP_TIME = 0.06, 4.0
_FILMING_SHARE = 0.015


class Trainer:
    """Trains `pupil` on `games`, evaluates it on `trials`, and keeps the run folder up to date.

    With no `games` it learns from the transitions that its agent already has.
    `started` is when the budget's clock began, on the monotonic clock.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        source: Source,
        pupil: Pupil,
        games: Arena | None,
        trials: Arena,
        started: float,
    ) -> None:
        self._folder, self._pupil, self._config = checkpoint.folder, pupil, pupil.config
        self._games, self._trials, self._started = games, trials, started
        self._checkpoint, self._source = checkpoint, source
        self._snapshots = Snapshots(self._folder)
        self._events: EventLog | None = None
        self._lapped = started
        self._judge = Judge(self._config)
        self._board = Scoreboard(self._config.copies or 1)
        self._honesty = Honesty(pupil.agent)
        self._tally = Tally()
        self._activity = "training"
        self._notes: list[Note] = []
        self._result: Run | None = None

    def start(self) -> None:
        """Begin a new episode in every copy."""
        if not self._games:
            return
        seed = stream(self._config.seed, Purpose.TRAINING, self._tally.env_steps)
        self._pupil.begin(self._games.reset(seed))
        self._board = Scoreboard(self._games.copies)
        self._honesty.begin(self._pupil.senses.obs)

    @property
    def env_steps(self) -> int:
        return self._tally.env_steps

    def run(self, shown: bool = False) -> Iterator[Progress | Note | Glimpse | Run]:
        """Train to the end of the budget. Between any two records, `save` is safe."""
        self._tally.start_up_seconds = self._tally.start_up_seconds or self._seconds
        if self._config.tensorboard:
            self._events = EventLog(self._folder.events, self._tally.env_steps + 1)
        self._lap("starting")
        # A run resumed past its budget still gets the whole time to wrap up.
        self._end_of_budget = max(self._started + (self._config.seconds or 0), time.monotonic())
        history = deque([(time.monotonic(), self._tally.env_steps, self._progress)], maxlen=40)
        saved = glimpsed = -math.inf
        for result in self._work():
            now = time.monotonic()
            if result or now - saved >= self._config.checkpoint_seconds:
                self.save()
                saved = time.monotonic()
            while self._notes:
                yield self._notes.pop(0)
            playing = self._activity == "training"
            if shown and self._games and playing and now - glimpsed >= _GLIMPSE_SECONDS:
                glimpsed = now
                yield Glimpse(self._games.screen())
            if result:
                yield from self._film(result)
                # Last, because it says that there is nothing left to resume.
                write_result(result)
                yield result
            elif now - history[-1][0] >= _REPORT_SECONDS:
                history.append((now, self._tally.env_steps, self._progress))
                yield self._report(
                    *(new - old for new, old in zip(history[-1], history[0], strict=True))
                )

    def _work(self) -> Iterator[Run | None]:
        judge, tally = self._judge, self._tally
        while (progress := self._progress) < 1 and not self._out_of_time and not judge.satisfied:
            if judge.is_due(self._moment, tally.recent_score):
                yield from self._select(may_give_up=True)
            else:
                self._step(progress)
                yield None
        if tally.logged_at < tally.env_steps:
            self._log_training()
        has_rival = judge.best or self._config.target is not None
        if has_rival and judge.weighed_at < tally.env_steps:
            yield from self._select()
        if not (self._result and self._result.env_steps == tally.env_steps):
            self._result = yield from self._wrap_up()
        yield self._result

    def _wrap_up(self) -> Work[Run]:
        judge, tally = self._judge, self._tally
        scores = judge.best_scores
        # Games that cleared the target by far were not picked for their luck, so they can stand.
        if not (scores and judge.satisfied and judge.is_beyond_doubt(scores)):
            self._activity = "final games"
            seed = stream(self._config.seed, Purpose.FINAL_SCORE)
            cutoff = Cutoff(self._deadline(self._end_of_budget, *_WRAP_UP_TIME))
            episodes = self._config.eval.final_episodes
            policy = judge.best or self._pupil.policy()
            scores = yield from evaluate(policy, self._trials, episodes, seed, cutoff)
            if not judge.best:
                self._weigh(policy, scores, cutoff)
        run = Run(self._folder.path, scores, tally.env_steps, self._seconds, judge.satisfied)
        if self._config.report:
            self._activity = "baselines and skill levels"
            yield from grade(run, judge, self._snapshots, self._source, self._trials)
        self._snapshots.forget()
        self._lap("evaluating")
        return run

    def _film(self, run: Run) -> Iterator[Note]:
        assert self._judge.best
        try:
            if self._config.report and self._source.has_screen:
                film(self._folder, self._source, self._judge.best, _FILMING_SHARE * run.seconds)
        except WriteError:
            raise  # With room on the disk, resuming makes the clip.
        except PlaylearnError as error:
            yield Note(f"The report has no clip. {error}")

    def _step(self, progress: float) -> None:
        tally, copies = self._tally, self._config.copies or 1
        if self._games:
            self._play_and_learn(self._games, progress)
        else:
            self._pupil.agent.rehearse(copies)
            self._pupil.agent.update(progress)
            self._lap("learning")
            tally.scored = tally.gained = True
        tally.env_steps += copies
        if (lines := int(self._progress * _LOG_LINES)) > tally.log_lines:
            tally.log_lines = lines
            self._log_training()
        if self._config.report and self._snapshots.is_due(tally.env_steps):
            self._snapshots.take(tally.env_steps, self._pupil.policy(), tally.recent_score)
        self._lap("logging")
        if not tally.scored and 0 < self._config.patience <= tally.env_steps:
            raise UserError(
                f"The score has not moved in {tally.env_steps:,} steps, so there is nothing to "
                "learn from. See what `playlearn check` says of the game. If points are just "
                "that rare, train with --set patience=0."
            )

    def _play_and_learn(self, games: Arena, progress: float) -> None:
        pupil, tally = self._pupil, self._tally
        # The games play while the agent learns. Its lag behind them is fixed, so runs repeat.
        games.send(pupil.act(progress))
        self._lap("acting")
        pupil.agent.update(progress)
        self._lap("learning")
        step = games.receive()
        self._lap("game")
        seen = pupil.observe(step)
        self._lap("acting")
        self._honesty.observe(seen)
        tally.add_rewards(step.reward)
        for episode in self._board.add(step):
            tally.add_episode(episode)
            if self._config.log_games:
                mean = f"running mean {tally.running_mean:.2f}"
                self._notes.append(Note(f"Game {tally.episodes:,}: {episode.score:g}, {mean}"))

    def _select(self, may_give_up: bool = False) -> Work[None]:
        judge, tally, policy = self._judge, self._tally, self._pupil.policy()
        since = time.monotonic() if self._config.target is None else self._end_of_budget
        longest_game = max(tally.longest_game, self._board.longest)
        cutoff = judge.cutoff(
            self._deadline(since, *_SELECTION_TIME), longest_game, may_give_up and not tally.gained
        )
        self._activity = "evaluating"
        scores = yield from judge.examine(policy, self._trials, cutoff)
        self._lap("evaluating")
        self._activity = "training"
        if self._weigh(policy, scores, cutoff) and judge.is_worth_telling(self._moment):
            part = f", first {cutoff.steps:,} steps only" * (max(scores.lengths) >= cutoff.steps)
            self._notes.append(Note(f"Evaluation at {tally.env_steps:,} steps{part}: {scores}"))

    def _weigh(self, policy: Policy, scores: Scores, cutoff: Cutoff) -> bool:
        """Returns whether the evaluation counted."""
        if (kept := self._judge.weigh(policy, scores, self._moment, cutoff)) is not None:
            self._log({"kind": "evaluation", "kept": kept} | scores.to_json())
            if max(scores.lengths) < cutoff.steps and time.monotonic() <= cutoff.deadline:
                self._snapshots.note_evaluation(self._tally.env_steps, policy, scores)
        return kept is not None

    def _lap(self, activity: str) -> None:
        """Count the time since the last call."""
        now, spent = time.monotonic(), self._tally.spent
        spent[activity], self._lapped = spent.get(activity, 0) + now - self._lapped, now

    @property
    def _moment(self) -> Moment:
        return Moment(self._tally.env_steps, self._pupil.agent.updates, self._progress)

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

    def _report(self, seconds: float, steps: float, gained: float) -> Progress:
        progress = self._progress
        left = (1 - progress) * seconds / gained if gained else None
        if self._config.seconds:
            on_clock = max(0.0, self._config.seconds - self._seconds)
            left = min(on_clock, math.inf if left is None else left)
        env_steps, score = self._tally.env_steps, self._tally.recent_score
        rate = self._tally.score_rate if self._board.longest >= _LONG_GAME else None
        return Progress(progress, env_steps, steps / seconds, left, score, rate, self._activity)

    def _log_training(self) -> None:
        tally, agent = self._tally, self._pupil.agent
        record: State = {"kind": "training", "episodes": tally.episodes, "updates": agent.updates}
        if self._games:
            record["score_rate"] = tally.drain_rate()
        record |= tally.drain_means()
        self._log(record | agent.drain_statistics() | self._honesty.drain_statistics())

    def _log(self, record: State) -> None:
        when = {"env_steps": self._tally.env_steps, "seconds": round(self._seconds, 3)}
        self._tally.log_bytes = self._folder.append_metrics(when | record)
        if self._events:
            self._events.add(when | record)

    def save(self) -> None:
        self._lap("logging" if self._activity == "training" else "evaluating")
        self._snapshots.save()
        state = {
            "games": self._games and self._games.state_dict(),
            "judge": self._judge.state_dict(),
            "board": self._board.state_dict(),
            "honesty": self._honesty.state_dict(),
            "snapshots": self._snapshots.state_dict(),
            "tally": asdict(self._tally),
            "seconds": self._seconds,
            "result": self._result and self._result.to_state(),
        }
        self._checkpoint.save(self._pupil, state, self._judge.best)
        self._snapshots.remove_forgotten()
        self._lap("saving")
        save_json(self._folder.times, self._tally.spent)

    def restore(self, state: State) -> None:
        self._judge.load_state_dict(state["judge"])
        self._board.load_state_dict(state["board"])
        self._honesty.load_state_dict(state["honesty"])
        self._snapshots.load_state_dict(state["snapshots"])
        self._tally = Tally(**state["tally"])
        self._started -= state["seconds"]
        if result := state["result"]:
            self._result = Run.from_state(self._folder.path, result)
        self._notes.append(Note(f"Resuming at {self._tally.env_steps:,} steps."))
        try:
            if self._games:
                self._games.load_state_dict(state["games"])
        except NotRepeatableError:
            self._notes.append(Note("This game does not replay exactly, so its episodes restart."))
            self.start()
        self._folder.trim_metrics(self._tally.log_bytes)
