"""The games after a run's final score: baselines and skill levels, within a share of its time."""

import time

from playlearn.adapters.contract import Source
from playlearn.core.game import Game
from playlearn.runs.baselines import quick_baselines
from playlearn.runs.evaluation import Cutoff, Work, evaluate
from playlearn.runs.folder import RunFolder
from playlearn.runs.judge import Judge
from playlearn.runs.policy import Policy
from playlearn.runs.records import Run
from playlearn.runs.scores import Scores
from playlearn.runs.seeds import Purpose, stream
from playlearn.runs.skills import Skill, Snapshots
from playlearn.runs.storage import save_json

# Shares of the run's time.
_EACH_BASELINE, _SKILLS = 0.004, 0.015
# A set of games is cut off after this share and this many seconds more.
_LONGEST = 0.008, 0.8
# With no budget on the clock, whole games matter more than a quick end.
_UNHURRIED_SECONDS = 3.0
# Where whole games do not fit, parts of several players' games tell more than part of one's.
_PARTS = 4


def grade(run: Run, judge: Judge, snapshots: Snapshots, source: Source, games: Game) -> Work[None]:
    assert judge.best
    folder, config = RunFolder(run.path), judge.best.config
    longest = _LONGEST[0] * run.seconds + (_LONGEST[1] if config.seconds else _UNHURRIED_SECONDS)
    baselines = yield from quick_baselines(
        source, config, games, _EACH_BASELINE * run.seconds, longest
    )
    save_json(folder.baselines, baselines)

    part = longest / _PARTS
    started, allowed = time.monotonic(), _SKILLS * run.seconds

    def measure(policy: Policy) -> Work[Scores]:
        nonlocal allowed
        seed, cutoff = stream(config.seed, Purpose.SKILL), Cutoff(time.monotonic() + part)
        scores = yield from evaluate(policy, games, -(-config.eval.episodes // 2), seed, cutoff)
        if time.monotonic() > cutoff.deadline:
            allowed = max(allowed, (_PARTS - 0.5) * part)
        return scores

    def has_time() -> bool:
        return time.monotonic() < started + allowed

    hard = Skill(judge.best_at, run.scores)
    yield from snapshots.choose(hard, judge.best, baselines.random.mean, measure, has_time)
