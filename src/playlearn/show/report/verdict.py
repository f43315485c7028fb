"""Did it work? The answer in a few plain words."""

from typing import Literal, NamedTuple

from playlearn.core.errors import command
from playlearn.runs.config import OWN_LOOP
from playlearn.show.diagnosis import NO_LEAD
from playlearn.show.dossier import Dossier, lead
from playlearn.show.report.rendering import duration, number

_CLEAR_LEAD = 2.0


class Verdict(NamedTuple):
    tone: Literal["good", "mixed", "bad", "open"]
    headline: str
    detail: str


def verdict(run: Dossier) -> Verdict:
    effort = f"{run.env_steps:,} steps in {duration(run.seconds)}"
    if not (result := run.result):
        if run.failure is not None:
            return Verdict(
                "bad", "This run failed.", f"It had taken {effort}." * bool(run.env_steps)
            )
        if run.config and run.config.game.name == OWN_LOOP:
            return Verdict("open", "A Learner saved this run.", "It keeps no log of its scores.")
        way_on = f"If it has stopped, continue it with `{command('resume', run.path)}`."
        return Verdict("open", "This run has not finished.", f"It has taken {effort}. {way_on}")
    detail = f"After {effort} it scores {number(result.score)}."
    if baselines := run.baselines:
        random, idle = number(baselines.random.mean), number(baselines.idle.mean)
        detail += f" Random play scores {random}, and doing nothing scores {idle}."
    if result.reached_target:
        return Verdict("good", "It reached its target.", detail)
    if run.config and run.config.target is not None:
        detail += f" It did not reach the target of {run.config.target:g}."
    if not baselines:
        return Verdict("open", "It finished.", f"{detail} It has no baselines to compare with.")
    if (over_random := lead(result.scores, baselines.random)) <= NO_LEAD:
        return Verdict("bad", "It has not learnt to play.", detail)
    over_idle = lead(result.scores, baselines.idle)
    if over_random >= _CLEAR_LEAD and over_idle <= NO_LEAD:
        return Verdict("mixed", "It beats random play, but not doing nothing.", detail)
    if min(over_random, over_idle) < _CLEAR_LEAD:
        return Verdict("mixed", "It may have learnt a little.", detail)
    # Beating the baselines is not much in a game that it still nearly always loses.
    if result.scores.win_rate is not None and result.scores.win_rate < 0.5:
        return Verdict("mixed", "It is learning, but loses most games.", detail)
    return Verdict("good", "It learnt to play.", detail)
